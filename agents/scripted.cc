#include "agents/scripted.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "env/observation/observation.h"
#include "env/rules/constants.h"
#include "env/rules/controls.h"

namespace xworld {
namespace {

// How the car answers the wheel, on a dry road and on a wet one.
struct Handling {
  float lag;         // f before a change of course begins to tell
  float sidestep;    // fm/f at which it then moves across
  float lane_gain;   // 1/f: sideways speed wanted for each fm off the lane
  float drift_gain;  // how hard it steers against sideways speed
};
constexpr Handling kDry = {.lag = 5, .sidestep = 0.45f, .lane_gain = 0.09f, .drift_gain = 0.1f};
constexpr Handling kWet = {.lag = 10, .sidestep = 0.35f, .lane_gain = 0.08f, .drift_gain = 0.9f};

constexpr int kLanes = 16;
constexpr float kOutermostLane = 12;  // fm
constexpr float kMargin = 3.5f;       // fm of room wanted beyond touching
constexpr float kMaxAim = 0.25f;      // rad
constexpr float kCostPerFmMoved = 0.004f;
constexpr float kCostPerSquareFmOffCentre = 0.0003f;
constexpr float kSpinCosine = 0.8f;  // A car that faces further off the road than this is spinning.

// A car that has fallen for longer is below the far side of a gap.
constexpr float kSafeFallFrames = 17;
constexpr float kJumpFrames = 2 * kJumpSpeed / kGravity;

// The observation in the game's own units.
class View {
 public:
  explicit View(const float* values) : values_(values) {}

  float operator[](obs::Own feature) const { return values_[feature] * obs::kOwn[feature].unit; }

  float Body(int body, obs::Body feature) const {
    return values_[obs::BodyIndex(feature, body)] * obs::kBody[feature].unit;
  }

  // Whether the slab, counted from the one under the car, will have fallen in `frames`.
  bool Gone(int slab, float frames) const {
    const float condition = values_[obs::kSlabsStart + slab];
    return condition >= obs::kShaking &&
           condition + frames * obs::kConditionPerShakeFrame > obs::kShaking + obs::kWorn;
  }

 private:
  const float* values_;
};

// Gives the x to steer for: the lane whose approach passes furthest from the bodies that are
// coming.
float ChooseLane(const View& view, const Handling& handling) {
  const float x = view[obs::kX];
  const float vx = view[obs::kVx];
  std::array<float, kLanes> lanes;
  std::array<float, kLanes> costs;
  for (int i = 0; i < kLanes; ++i) {
    lanes[i] = kOutermostLane * (static_cast<float>(2 * i) / (kLanes - 1) - 1);
    costs[i] = kCostPerFmMoved * std::abs(lanes[i] - (x + vx * handling.lag)) +
               kCostPerSquareFmOffCentre * lanes[i] * lanes[i];
  }
  for (int body = 0; body < obs::kBodies; ++body) {
    const float imminence = view.Body(body, obs::kImminence);
    const float reach = body < obs::kMeteors ? kMeteorReach : kCarReach;
    if (imminence == 0 || view.Body(body, obs::kPassY) > reach + obs::kThreatHeadroom) continue;
    const float frames = obs::kImminenceFrames / imminence - obs::kImminenceFrames;
    const float body_x = x + vx * frames + view.Body(body, obs::kPassX);
    const float committed_x = x + vx * std::min(frames, handling.lag);
    const float freedom = handling.sidestep * std::max(frames - handling.lag, 0.5f);
    for (int i = 0; i < kLanes; ++i) {
      const float own_x = committed_x + Limit(lanes[i] - committed_x, freedom);
      const float intrusion = std::max(1 - std::abs(own_x - body_x) / (reach + kMargin), 0.0f);
      costs[i] += 4 * imminence * intrusion * intrusion;
    }
  }
  return lanes[std::ranges::min_element(costs) - costs.begin()];
}

// Steers toward a heading, given as its sine, unless a step of steering would overshoot further.
int SteerFor(const View& view, float aim, int frame_skip) {
  // A yaw rate halves on each frame, so it adds twice itself to the heading in all.
  const float error = aim - view[obs::kHeadingSin] - 2 * view[obs::kYawRate];
  if (std::abs(error) < kSteerGain * static_cast<float>(frame_skip)) return 0;
  return error > 0 ? 1 : -1;
}

// Jumps at the last moment before a gap that momentum alone would not cross.
bool MustJump(const View& view, int frame_skip) {
  const float speed = view[obs::kVz];
  if (speed < 0.1f) return false;
  const auto arrival = [&](int slab) {
    return (static_cast<float>(slab) * kSlabLength - view[obs::kSlabProgress]) / speed;
  };
  const auto step = static_cast<float>(frame_skip);
  for (int slab = 0; slab < obs::kSlabs && arrival(slab) <= step; ++slab) {
    int end = slab;
    while (end < obs::kSlabs && view.Gone(end, std::min(arrival(end + 1), kJumpFrames))) ++end;
    if (end > slab && arrival(end) - std::max(arrival(slab), 0.0f) > kSafeFallFrames) return true;
  }
  return false;
}

}  // namespace

int32_t ScriptedAction(const float* observation, int frame_skip, std::optional<float> lane) {
  const View view(observation);
  if (view[obs::kHeadingCos] < kSpinCosine) {
    return DiscreteAction(view[obs::kHeadingSin] > 0 ? -1 : 1, -1);
  }
  const Handling& handling = view[obs::kRain] > 0 ? kWet : kDry;
  const float vx = view[obs::kVx];
  const float wanted_x = lane ? *lane : ChooseLane(view, handling);
  const float wanted_vx =
      handling.lane_gain * (wanted_x - view[obs::kX]) - handling.drift_gain * vx;
  const float aim = Limit(wanted_vx / std::max(view[obs::kVz], 1.0f), kMaxAim);
  // Fewer meteors reach the road in front of a fast car, so it boosts whenever it points straight.
  const bool boost = std::abs(view[obs::kHeadingSin]) < 0.1f && view[obs::kGrounded] > 0;
  return DiscreteAction(SteerFor(view, aim, frame_skip), 1, MustJump(view, frame_skip), boost);
}

}  // namespace xworld
