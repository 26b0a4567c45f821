#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "render/picture/picture.h"

namespace xworld::render {
namespace {

constexpr std::array<Colour, kMaxCars> kPaints = {{{0.85f, 0.07f, 0.06f},
                                                   {0.1f, 0.45f, 0.95f},
                                                   {0.95f, 0.78f, 0.1f},
                                                   {0.12f, 0.72f, 0.35f},
                                                   {0.9f, 0.9f, 0.92f},
                                                   {0.6f, 0.25f, 0.9f},
                                                   {0.1f, 0.78f, 0.8f},
                                                   {0.95f, 0.4f, 0.68f}}};
constexpr Colour kPlainPaint = {0.36f, 0.37f, 0.4f};
constexpr Colour kGlass = {0.03f, 0.05f, 0.09f};
constexpr Colour kRubber = {0.04f, 0.04f, 0.045f};

// A cut across the car: a trapezium.
struct Section {
  float z;
  float bottom;
  float top;
  float bottom_half_width;
  float top_half_width;
};

constexpr Section kBody[] = {
    {kCarRear, 0.16f, 0.44f, 0.95f, 1},  {-1.05f, 0.1f, 0.5f, 1.02f, 1.06f},
    {-0.2f, 0.08f, 0.44f, 1.08f, 0.92f}, {0.9f, 0.08f, 0.42f, 1.02f, 1},
    {1.35f, 0.08f, 0.28f, 0.98f, 0.86f}, {kCarFront, 0.1f, 0.18f, 0.75f, 0.7f}};
constexpr Section kCabin[] = {{-1.1f, 0.44f, 0.49f, 0.55f, 0.5f},
                              {-0.45f, 0.42f, 0.68f, 0.72f, 0.46f},
                              {0.15f, 0.42f, 0.68f, 0.72f, 0.48f},
                              {0.8f, 0.4f, 0.42f, 0.64f, 0.6f}};

class CarBuilder {
 public:
  CarBuilder(const Scene::Car& car, const Lens& lens, Mesh& mesh)
      : car_(car),
        lens_(lens),
        mesh_(mesh),
        // It noses up as it rises.
        forward_(Normalised(car.Forward() + Vec3{0, Limit(0.5f * car.velocity.y, 0.4f), 0})),
        up_(Cross(forward_, car.Right())) {}

  void Body(Colour paint) {
    Loft(kBody, paint);
    Loft(kCabin, kGlass);
    Box({-0.47f, 0.68f, -0.45f}, {0.94f, kCarHeight - 0.68f, 0.6f}, paint);
    Box({-1.05f, kCarHeight - 0.04f, kCarRear}, {2.1f, 0.04f, 0.32f}, paint.Faded(0.7f));
    Box({-0.6f, 0.12f, kCarRear - 0.005f}, {1.2f, 0.13f, 0.2f}, kRubber);
    for (const float side : {-1.0f, 1.0f}) {
      Box({side * 0.7f - 0.03f, 0.42f, -1.52f}, {0.06f, 0.25f, 0.16f}, kRubber);
      for (const float z : {-1.0f, 0.9f}) Wheel(side, z);
      Box({side * 0.66f - 0.26f, 0.3f, kCarRear - 0.01f}, {0.52f, 0.08f, 0.05f},
          {1, 0.25f, 0.15f, 1});
      AddGlow(mesh_.sprites, lens_, At({side * 0.66f, 0.34f, kCarRear - 0.25f}), 0.6f,
              {0.8f, 0.06f, 0.03f});
      Box({side * 0.6f - 0.16f, 0.18f, 1.38f}, {0.32f, 0.08f, 0.13f}, {1, 1, 0.85f, 1});
      AddGlow(mesh_.sprites, lens_, At({side * 0.6f, 0.2f, kCarFront + 0.2f}), 0.5f,
              {0.8f, 0.8f, 0.6f});
    }
  }

  void Flame(float power, int frame) {
    for (const int side : {-1, 1}) {
      const float length = (1 + 2.6f * power) * (1 + 0.15f * Scatter(frame, side));
      for (int puff = 0; puff < 12; ++puff) {
        const float age = static_cast<float>(puff) / 12;
        const Colour colour = {0.25f + 0.9f * age, 0.55f - 0.15f * age, 1 - 0.95f * age};
        AddGlow(mesh_.sprites, lens_,
                At({0.35f * static_cast<float>(side), 0.3f, kCarRear - 0.1f - length * age}),
                0.55f * (1 - 0.5f * age), colour.Faded(0.9f - 0.5f * age));
      }
    }
  }

 private:
  Vec3 Turned(Vec3 v) const { return car_.Right() * v.x + up_ * v.y + forward_ * v.z; }
  Vec3 At(Vec3 point) const { return car_.position + Turned(point); }

  void Box(Vec3 corner, Vec3 size, Colour colour) {
    AddBox(mesh_.solids, At(corner), Turned({size.x, 0, 0}), Turned({0, size.y, 0}),
           Turned({0, 0, size.z}), colour, 0.5f);
  }

  void Loft(std::span<const Section> sections, Colour colour) {
    const auto outline = [this](const Section& s) {
      return std::array{At({-s.bottom_half_width, s.bottom, s.z}),
                        At({-s.top_half_width, s.top, s.z}), At({s.top_half_width, s.top, s.z}),
                        At({s.bottom_half_width, s.bottom, s.z})};
    };
    for (size_t i = 0; i + 1 < sections.size(); ++i) {
      const auto rear = outline(sections[i]);
      const auto front = outline(sections[i + 1]);
      for (int k = 0; k < 4; ++k) {
        AddFacet(mesh_.solids, {rear[k], rear[(k + 1) % 4], front[(k + 1) % 4], front[k]}, colour,
                 1);
      }
    }
    for (const Section& end : {sections.front(), sections.back()}) {
      AddFacet(mesh_.solids, outline(end), colour, 1);
    }
  }

  void Wheel(float side, float z) {
    const int facets = lens_.See(car_.position).z < 0.1f * lens_.focal_y ? 12 : 4;
    constexpr float kRadius = 0.28f;
    const auto at = [&](float x, int facet, float radius) {
      const float angle = kTwoPi * static_cast<float>(facet) / static_cast<float>(facets);
      return At({side * x, kRadius + radius * std::sin(angle), z + radius * std::cos(angle)});
    };
    for (int i = 0; i < facets; ++i) {
      const auto band = [&](float x0, float r0, float x1, float r1, Colour colour) {
        AddFacet(mesh_.solids, {at(x0, i, r0), at(x0, i + 1, r0), at(x1, i + 1, r1), at(x1, i, r1)},
                 colour);
      };
      band(0.85f, kRadius, kCarHalfWidth, kRadius, kRubber);
      band(kCarHalfWidth, kRadius, kCarHalfWidth, 0.17f, kRubber);
      band(kCarHalfWidth, 0.17f, kCarHalfWidth - 0.03f, 0, {0.7f, 0.72f, 0.75f});
    }
  }

  const Scene::Car& car_;
  const Lens& lens_;
  Mesh& mesh_;
  Vec3 forward_;
  Vec3 up_;
};

}  // namespace

Colour PaintOf(const Scene& scene, const Scene::Car& car) {
  return scene.players > 1 && car.number >= scene.players ? kPlainPaint : kPaints[car.number];
}

void AddCars(const Scene& scene, const Lens& lens, bool with_player, Mesh& mesh) {
  for (const Scene::Car& car : scene.cars) {
    if (car.position.y > -0.5f) {
      const float strength = 1 / (1 + 0.25f * std::max(car.position.y, 0.0f));
      const Colour beam = Colour{0.5f, 0.48f, 0.36f}.Faded(strength * (scene.rain ? 1 : 0.5f));
      for (const float ahead : {5.0f, 9.0f, 15.0f}) {
        AddDecal(scene, car.position + car.Forward() * ahead, 1.4f + 0.22f * ahead,
                 2 + 0.5f * ahead, beam.Faded(4 / ahead), mesh);
      }
      AddDecal(scene, car.position, 2.2f, 2.9f, {0, 0, 0, 0.5f + 1.8f * strength}, mesh);
    }
    if (&car == &scene.player() && !with_player) continue;
    CarBuilder builder(car, lens, mesh);
    builder.Body(PaintOf(scene, car));
    if (car.boost_power > 0) builder.Flame(car.boost_power, scene.frame);
  }
}

}  // namespace xworld::render
