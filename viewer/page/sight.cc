#include "viewer/page/sight.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "env/observation/observation.h"
#include "env/observation/reference.h"

namespace xworld::page {
namespace {

using render::Colour;

// The legend in player.html has the same colours.
constexpr Colour kClear = {0.04f, 0.42f, 0.22f, 0.62f};
constexpr Colour kBlocked = {0.92f, 0.05f, 0.03f, 0.92f};
constexpr Colour kHidden = {1, 0.35f, 1, 1};

// Hidden bodies further off than this, in fm, are no danger yet, and are not marked.
constexpr float kHighestMarked = 24;
constexpr float kFurthestMarked = 160;

Colour Blend(Colour from, Colour to, float share) {
  return {std::lerp(from.red, to.red, share), std::lerp(from.green, to.green, share),
          std::lerp(from.blue, to.blue, share), std::lerp(from.alpha, to.alpha, share)};
}

// Each row lies across the road from `near` to `far` fm ahead of the car.
void AddLanes(const obs::LaneRow& row, const float* observation, float car_x, float half_width,
              float near, float far, render::Layer& sprites) {
  for (int lane = 0; lane < obs::kThreatLanes; ++lane) {
    const float value = observation[obs::kThreatsStart + row.start + lane];
    const bool over_sea = std::abs(car_x + row.Offset(lane)) > half_width;
    const Colour colour =
        Blend(kClear.Faded(over_sea ? 0.35f : 1), kBlocked, std::sqrt(std::min(value, 1.0f)));
    const auto corner = [&](float side, float z) {
      const float x = car_x + row.Offset(lane) + side * row.spacing;
      return render::Vertex{{x, 0.08f, z}, {}, render::kSoft, colour};
    };
    constexpr float kHalf = 0.44f;
    render::AddQuad(sprites, {corner(-kHalf, near), corner(kHalf, near), corner(kHalf, far),
                              corner(-kHalf, far)});
  }
}

// It is a ring with a stroke through it, just in front of its body.
void AddHiddenMark(Vec3 centre, float radius, const render::Lens& lens, render::Layer& sprites) {
  constexpr int kSides = 16;
  centre = centre + Normalised(lens.eye - centre) * radius;
  const float depth = lens.See(centre).z;
  if (depth < 3) return;
  const auto point = [&](int side) {
    const float angle = kTwoPi * static_cast<float>(side) / kSides;
    return centre + (lens.right * std::cos(angle) + lens.up * std::sin(angle)) * radius;
  };
  const auto line = [&](int from, int to) {
    render::AddStreak(sprites, lens, point(from), point(to), 0.004f * depth, kHidden,
                      render::kSharp);
  };
  for (int side = 0; side < kSides; ++side) line(side, side + 1);
  line(kSides / 8, 5 * kSides / 8);
}

}  // namespace

void AddSight(const Game& game, int player, Senses senses, int max_objects,
              const render::Lens& lens, render::Mesh& mesh) {
  if (senses < Senses::kState0 || senses > Senses::kObjects || !game.IsPresent(player)) return;
  const Vec3 car = game.cars.position.Get(player);
  std::array<float, size_t{obs::kMostObjects} * obs::kObjectSize> values;
  std::array<bool, obs::kMostObjects> mask;
  const reference::Shown shown =
      senses == Senses::kObjects
          ? reference::ObserveObjects(game, player, std::min(max_objects, obs::kMostObjects),
                                      values.data(), mask.data())
          : reference::Observe(game, player, values.data(), senses == Senses::kState1 ? 1 : 0);
  const auto lay = [&](const obs::LaneRow& row, float near, float far) {
    AddLanes(row, values.data(), car.x, game.physics().RoadHalfWidth(), near, far, mesh.sprites);
  };
  if (senses != Senses::kObjects) lay(obs::kThreat, 9, 13);
  if (senses == Senses::kState1) {
    lay(obs::kNear, 3.5f, 6);
    lay(obs::kFar, 20, 29);
  }

  const auto mark = [&](Vec3 centre, float radius) {
    centre.z -= car.z;
    if (std::abs(centre.x) < obs::MeteorWidest(game.physics()) && centre.y > obs::kMeteorLowest &&
        centre.y < kHighestMarked && centre.z < kFurthestMarked) {
      AddHiddenMark(centre, radius, lens, mesh.sprites);
    }
  };
  ForEach(game.Present() & ~shown.cars & ~(1U << player),
          [&](int other) { mark(game.cars.position.Get(other) + Vec3{0, 0.4f, 0}, 1.9f); });
  for (int m = 0; m < game.meteor_count; ++m) {
    if ((shown.meteors >> m & 1) == 0) mark(game.meteors.position.Get(m), 1.2f * kMeteorRadius);
  }
}

}  // namespace xworld::page
