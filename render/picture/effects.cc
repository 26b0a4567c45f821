#include <algorithm>
#include <cmath>

#include "render/picture/picture.h"

namespace xworld::render {
namespace {

constexpr float kSparkFrames = 28;
constexpr float kSprayFrames = 50;

// Where a particle of a burst is after `frames`.
Vec3 Flight(int64_t burst, int particle, float outward, float upward, float frames) {
  const float angle = kTwoPi * Scatter(burst, 3 * particle);
  const float across = outward * Scatter(burst, 3 * particle + 1);
  const float climb = upward * (0.6f + 0.4f * Scatter(burst, 3 * particle + 2));
  return Vec3{across * std::sin(angle), climb - kGravity * frames, across * std::cos(angle)} *
         frames;
}

void AddSparks(const Lens& lens, Vec3 origin, int64_t burst, float frames, float size, Mesh& mesh) {
  if (frames < 0 || frames >= kSparkFrames) return;
  const float life = 1 - frames / kSparkFrames;
  AddGlow(mesh.sprites, lens, origin, 7 * size, Colour{1, 0.7f, 0.3f}.Faded(life * life * life));
  for (int spark = 0; spark < 48; ++spark) {
    const auto at = [&](float t) {
      return origin + Flight(burst, spark, 0.6f * size, 0.2f + 0.3f * size, t);
    };
    AddStreak(mesh.sprites, lens, at(frames), at(frames + 2.5f), 0.2f * size,
              Colour{2, 0.6f + life, 0.5f * life}.Faded(life));
  }
}

void AddSpray(const Lens& lens, Vec3 origin, int64_t burst, float frames, Mesh& mesh) {
  if (frames < 0 || frames >= kSprayFrames) return;
  const float life = 1 - frames / kSprayFrames;
  constexpr Colour kFoam = {0.88f, 0.94f, 1, 0.9f};
  const float ring = 4 + 0.25f * frames;
  AddDisc(mesh.sprites, origin + Vec3{0, 0.1f, 0}, {ring, 0, 0}, {0, 0, ring}, kFoam.Faded(life));
  for (int drop = 0; drop < 40; ++drop) {
    const Vec3 offset = Flight(burst, drop, 0.2f, 0.75f, frames + 2);
    if (offset.y > 0) {
      AddGlow(mesh.sprites, lens, origin + offset, 1 + 0.03f * frames, kFoam.Faded(life));
    }
  }
}

// A meteor that is rebounding from a hard landing tells, by its speed, when and where that was.
void AddImpact(const Physics& physics, const Lens& lens, const Scene::Meteor& meteor, Mesh& mesh) {
  const float height = meteor.position.y - kMeteorRadius;
  if (height < 0 || std::abs(meteor.position.x) > physics.RoadHalfWidth()) return;
  const float rebound =
      std::sqrt(meteor.velocity.y * meteor.velocity.y + 2 * physics.Gravity() * height);
  if (rebound < 0.2f * physics.gravity || rebound > 0.4f * physics.gravity) return;
  const float frames = (rebound - meteor.velocity.y) / physics.Gravity();
  const Vec3 there = meteor.position - meteor.velocity * frames;
  AddSparks(lens, {there.x, 0.5f, there.z}, std::lround(meteor.velocity.z * 1e4f), frames, 1.2f,
            mesh);
}

// Drops hang in a box around the lens that repeats through space, so they stream past with speed.
void AddRain(const Scene& scene, const Lens& lens, Mesh& mesh) {
  constexpr double kBox = 60;
  const auto wrap = [](double value) { return static_cast<float>(std::remainder(value, kBox)); };
  const Vec3 middle = lens.eye + lens.forward * (kBox / 2 + 1);
  const Vec3 streak = {0, 0.9f, 0.25f * scene.player().velocity.z};
  for (int drop = 0; drop < 1500; ++drop) {
    const Vec3 at = middle + Vec3{wrap(kBox * Scatter(drop, 0) - middle.x),
                                  wrap(kBox * Scatter(drop, 1) - 0.6 * scene.frame - middle.y),
                                  wrap(kBox * Scatter(drop, 2) - 0.3 * scene.true_z)};
    const float depth = lens.See(at).z;
    if (depth < 3) continue;
    const Vec3 side = Normalised(Cross(streak, at - lens.eye));
    AddDisc(mesh.sprites, at, streak * 0.9f, side * std::max(0.025f, depth / lens.focal_y),
            {0.36f, 0.41f, 0.48f, 0.3f});
  }
}

}  // namespace

void AddEffects(const Scene& scene, const Lens& lens, Mesh& mesh) {
  const Scene::Car& car = scene.player();
  for (const Scene::Meteor& meteor : scene.meteors) AddImpact(scene.physics, lens, meteor, mesh);
  AddSparks(lens, car.position + Vec3{0, 0.4f, 0}, scene.frame - scene.frames_since_contact,
            static_cast<float>(scene.frames_since_contact), 0.4f, mesh);

  for (const Scene::Splash& splash : scene.splashes) {
    AddSpray(lens, splash.position, scene.frame - splash.frames_ago,
             static_cast<float>(splash.frames_ago), mesh);
  }
  const float frames_to_sea =
      std::sqrt(-2 * (kSeaLevel + kSlabThickness) / scene.physics.Gravity());
  for (int i = 0; i < kWindowSlabs; ++i) {
    for (const int across : {-14, -5, 5, 14}) {
      AddSpray(lens,
               {static_cast<float>(across) * scene.physics.road_width, kSeaLevel,
                scene.SlabStart(i) + kSlabLength / 2},
               32 * int64_t{scene.first_slab + i} + across,
               scene.slabs[i].FallFrames() - frames_to_sea, mesh);
    }
  }
  // The episode ends as the car reaches the sea, so its own spray comes a moment early.
  AddSpray(lens, {car.position.x, kSeaLevel, 0}, 0, 5 * (kSeaLevel + 1.5f - car.position.y), mesh);

  if (scene.rain) AddRain(scene, lens, mesh);
}

}  // namespace xworld::render
