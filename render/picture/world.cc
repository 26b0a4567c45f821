#include <algorithm>
#include <cmath>
#include <numbers>

#include "render/picture/picture.h"

namespace xworld::render {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

void AddLamps(const Lens& lens, Vec3 middle, float half_width, bool lit, Mesh& mesh) {
  constexpr Colour kLight = {0.45f, 0.85f, 1, 1};
  for (const float side : {-1.0f, 1.0f}) {
    const Vec3 foot = middle + Vec3{side * (half_width + 0.15f), -1, 0};
    AddBox(mesh.solids, foot - Vec3{0.12f, 0, 0.12f}, {0.24f, 0, 0}, {0, 3, 0}, {0, 0, 0.24f},
           {0.3f, 0.32f, 0.36f});
    if (!lit) continue;
    AddBox(mesh.solids, foot + Vec3{-0.18f, 3, -0.18f}, {0.36f, 0, 0}, {0, 0.6f, 0}, {0, 0, 0.36f},
           kLight);
    AddGlow(mesh.sprites, lens, foot + Vec3{0, 3.3f, 0}, 2, {0.2f, 0.5f, 0.7f});
  }
}

void AddSlab(const Scene& scene, const Lens& lens, int i, Mesh& mesh) {
  const Scene::Slab& slab = scene.slabs[i];
  const float top = slab.Top(scene.physics.Gravity());
  const float half_width = scene.physics.RoadHalfWidth();
  if (top < kSeaLevel - 2) return;
  const int32_t number = scene.first_slab + i;
  Vec3 middle = {0, top, scene.SlabStart(i) + kSlabLength / 2};
  float roll = 0;
  if (!slab.Carries()) {
    roll = Scatter(number, 0) * 0.003f * slab.FallFrames();
  } else if (slab.Broken()) {
    const float violence = 0.1f + 0.2f * static_cast<float>(slab.broken_frames) / kShakeFrames;
    middle = middle + Vec3{Scatter(number, 2 * scene.frame),
                           -0.3f * std::abs(Scatter(number, 2 * scene.frame + 1)), 0} *
                          violence;
  }
  const Vec3 x = Vec3{std::cos(roll), std::sin(roll), 0} * half_width;
  const Vec3 down = Vec3{std::sin(roll), -std::cos(roll), 0} * kSlabThickness;
  const Vec3 z = {0, 0, kSlabLength / 2};

  // The alpha is how much its cracks glow.
  const float glow = !slab.Broken()   ? 0
                     : slab.Carries() ? 1
                                      : std::max(1 - slab.FallFrames() / 60, 0.0f);
  const Colour tint =
      slab.strong ? Colour{0.3f, 0.31f, 0.35f, glow} : Colour{0.23f, 0.235f, 0.26f, glow};
  const auto at = [&](float a, float b) {
    // The markings are those of the usual road, stretched.
    return Vertex{middle + x * a + z * b,
                  {a * kRoadHalfWidth, b * kSlabLength / 2, static_cast<float>(number & 255)},
                  slab.Broken() ? 1 : std::min(slab.wear, 1.0f),
                  tint};
  };
  AddQuad(mesh.road, {at(-1, -1), at(1, -1), at(1, 1), at(-1, 1)});
  const std::array<Vec3, 4> rim = {middle - x - z, middle + x - z, middle + x + z, middle - x + z};
  constexpr Colour kConcrete = {0.85f, 0.74f, 0.62f, 0.25f};
  for (int edge = 0; edge < 4; ++edge) {
    const Vec3 from = rim[edge];
    const Vec3 to = rim[(edge + 1) % 4];
    // A wall between two whole slabs would only show through their seam.
    if (edge % 2 == 0 && !slab.Broken() &&
        scene.RoadAt(middle.z + (edge == 0 ? -1 : 1) * kSlabLength)) {
      continue;
    }
    AddFacet(mesh.solids, {from, to, to + down, from + down}, kConcrete);
  }
  if (lens.eye.y < middle.y) {
    AddFacet(mesh.solids, {rim[0] + down, rim[1] + down, rim[2] + down, rim[3] + down}, kConcrete);
  }
  if (slab.strong) AddLamps(lens, middle, half_width, !slab.Broken(), mesh);
}

void AddMeteor(const Scene& scene, const Lens& lens, const Scene::Meteor& meteor, Mesh& mesh) {
  const Vec3 centre = meteor.position;
  const float depth = lens.See(centre).z;
  const int rings = depth < -kMeteorRadius ? 0 : depth < 80 ? 14 : depth < 200 ? 6 : 4;
  const auto at = [&](int ring, int step) {
    const float latitude = kPi * static_cast<float>(ring) / static_cast<float>(rings);
    const float longitude = kPi * static_cast<float>(step) / static_cast<float>(rings);
    const Vec3 normal = {std::sin(latitude) * std::cos(longitude), std::cos(latitude),
                         std::sin(latitude) * std::sin(longitude)};
    return Vertex{centre + normal * kMeteorRadius, normal, centre.x / kMeteorRadius, {}};
  };
  for (int ring = 0; ring < rings; ++ring) {
    for (int step = 0; step < 2 * rings; ++step) {
      AddQuad(mesh.meteors,
              {at(ring, step), at(ring, step + 1), at(ring + 1, step + 1), at(ring + 1, step)});
    }
  }
  AddGlow(mesh.sprites, lens, centre, 3.2f * kMeteorRadius, {1, 0.36f, 0.06f});
  const float pace = std::min(std::sqrt(Dot(meteor.velocity, meteor.velocity)), 1.5f);
  for (int puff = 1; puff <= 14; ++puff) {
    const float age = static_cast<float>(puff) / 15;
    const Vec3 flicker = {Scatter(scene.frame / 2, puff), 0, Scatter(scene.frame / 2, -puff)};
    AddGlow(mesh.sprites, lens,
            centre - Normalised(meteor.velocity) * (18 * pace * age) + flicker * (0.5f * age),
            kMeteorRadius * (1.9f - 1.1f * age),
            Colour{1, 0.55f - 0.4f * age, 0.1f}.Faded(0.6f * std::min(pace, 1.0f) * (1 - age)));
  }
  if (centre.y < 0) return;
  // The shadow gathers as it comes down, and then its own light takes over around it.
  const float closeness = 1 - std::min(centre.y / scene.physics.SpawnHeight(), 1.0f);
  const float firelight = std::max(1 - centre.y / 25, 0.0f);
  if (firelight > 0) {
    AddDecal(scene, centre, 9, 9, Colour{0.9f, 0.3f, 0.05f}.Faded(firelight), mesh);
  }
  AddDecal(scene, centre, 6 - 2.5f * closeness, 6 - 2.5f * closeness,
           {0, 0, 0, 0.5f + 1.2f * closeness}, mesh);
}

}  // namespace

Lens PictureLens(const Framing& framing, const Scene& scene) {
  const Scene::Car& car = scene.player();
  const float focal = static_cast<float>(std::min(framing.width, framing.height)) * 1.05f;
  Lens lens = {
      .width = framing.width, .height = framing.height, .focal_x = focal, .focal_y = focal};
  if (framing.view == View::kDriver) {
    lens.eye = car.position + Vec3{0, 1.4f, 0};
    lens.Aim(car.heading, SinCos(0));
  } else if (framing.view == View::kTop) {
    lens.eye = {0, 120, 42};
    lens.Aim(SinCos(0), {.sin = 1, .cos = 0});
  } else {
    // It hangs back in a boost, and follows the car down when it falls.
    const float lag = car.boost_power * (1 - car.boost_power) * 6;
    lens.eye = {car.position.x * 0.92f, std::max(4.6f + 0.75f * car.position.y, kSeaLevel + 3),
                -10.5f - lag};
    lens.Aim(SinCos(0), SinCos(0.13f + 0.014f * std::max(-car.position.y, 0.0f)));
  }
  return lens;
}

void AddDecal(const Scene& scene, Vec3 centre, float half_width, float half_length, Colour colour,
              Mesh& mesh) {
  const float left = std::max(centre.x - half_width, -scene.physics.RoadHalfWidth());
  const float right = std::min(centre.x + half_width, scene.physics.RoadHalfWidth());
  for (int i = 0; i < kWindowSlabs && left < right; ++i) {
    const float from = std::max(centre.z - half_length, scene.SlabStart(i));
    const float to = std::min(centre.z + half_length, scene.SlabStart(i + 1));
    if (from >= to || !scene.slabs[i].Carries()) continue;
    const auto at = [&](float x, float z) {
      return Vertex{{x, 0.04f, z},
                    {(x - centre.x) / half_width, (z - centre.z) / half_length, 0},
                    kSoft,
                    colour};
    };
    AddQuad(mesh.sprites, {at(left, from), at(right, from), at(right, to), at(left, to)});
  }
}

void AddWorld(const Scene& scene, const Lens& lens, Mesh& mesh) {
  for (int i = 0; i < kWindowSlabs; ++i) AddSlab(scene, lens, i, mesh);
  for (const Scene::Meteor& meteor : scene.meteors) AddMeteor(scene, lens, meteor, mesh);
}

}  // namespace xworld::render
