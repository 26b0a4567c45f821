// The rows of lanes of observation version 1: the SIMD twin of reference::ObserveLanes.

#if defined(XWORLD_ENV_SIMD_THREATS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_THREATS_INL_H_
#undef XWORLD_ENV_SIMD_THREATS_INL_H_
#else
#define XWORLD_ENV_SIMD_THREATS_INL_H_
#endif

#include <algorithm>
#include <array>
#include <cstdint>

#include "env/observation/observation.h"
#include "env/simd/meteors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_INLINE Floats HeightAfter(Floats frames, Floats y, Floats vy, Floats rest, Floats bounce,
                              Floats gravity) {
  const Floats half = gravity * All(0.5f);
  // Whichever zero Max picks, the sum under the root is the same.
  const Floats impact = hn::Sqrt(vy * vy + (gravity + gravity) * hn::Max(y - rest, All(0.0f)));
  const Floats since_landing = frames - (vy + impact) * (All(1.0f) / gravity);
  const Floats falling = y + frames * (vy - half * frames);
  const Floats rebound = since_landing * (bounce * impact - half * since_landing);
  return hn::IfThenElse(since_landing < All(0.0f), falling,
                        rest + hn::IfThenElseZero(rebound > All(0.0f), rebound));
}

// Few of a game's bodies will pass near its car. Vectors across games find those and list their
// marks, and then vectors across the lanes draw each mark.
class alignas(kCacheLine) Threats {
 public:
  HWY_INLINE void Find(const Block& block, int player, Part in, Mask wanted,
                       const auto& meanwhile) {
    const CarRow& own = block.cars[player];
    // Nothing draws level with the cars of the other games.
    const Floats own_z = hn::IfThenElse(wanted, in(own.position.z), All(-1e30f));
    const Floats own_x = in(own.position.x);
    const Floats own_vx = in(own.velocity.x);
    const Floats own_vz = in(own.velocity.z);
    const Floats gravity = in(block.cached.gravity);
    const auto is_due = [](Floats frames) HWY_ATTR {
      return hn::And(All(0.0f) < frames, frames <= All(obs::kFarFrames));
    };
    size_t count = 0;
    const auto list = [&](const auto& body, Mask due, Floats frames, Floats y,
                          float reach) HWY_ATTR {
      const Floats too_low = hn::Min(All(reach + obs::kThreatHeadroom) - y, All(obs::kMaxThreat));
      const Floats x = in(body.position.x) - own_x + in(body.velocity.x) * frames;
      const Mask near = frames <= All(obs::kNearFrames);
      const Floats second_x = x - hn::IfThenElseZero(near, own_vx * frames);
      const Mask marks =
          Every(due, All(obs::kMeteorLowest) < in(body.position.y), All(0.0f) < too_low,
                hn::Min(hn::Abs(x), hn::Abs(second_x)) <
                    All(obs::kFar.Offset(obs::kThreatLanes) + reach));
      const auto either = [&](float obs::LaneRow::* key) HWY_ATTR {
        return hn::IfThenElse(near, All(obs::kNear.*key), All(obs::kFar.*key));
      };
      const auto add = [&](Floats values, float* to) HWY_ATTR {
        hn::StoreU(hn::Compress(values, marks), kFloat, to + count);
      };
      add(x * All(1 / obs::kLaneWidth), xs_[0]);
      add(second_x * All(1 / obs::kLaneWidth), xs_[1]);
      add(too_low * (All(obs::kThreat.gain) / (All(obs::kThreat.delay) + frames)), threats_[0]);
      add(too_low * (either(&obs::LaneRow::gain) / (either(&obs::LaneRow::delay) + frames)),
          threats_[1]);
      const Ints start = hn::IfThenElse(ForInts(near), All(obs::kNear.start), All(obs::kFar.start));
      hn::StoreU(hn::Compress(hn::Iota(kInt, 0) * All(kStride) + start, ForInts(marks)), kInt,
                 places_ + count);
      count += hn::CountTrue(kFloat, marks);
    };

    for (int m = 0, rows = MeteorRows(block, in, wanted); m < rows; ++m) {
      const MeteorRow& meteor = block.meteors[m];
      const Floats frames = (in(meteor.position.z) - own_z) / (own_vz - in(meteor.velocity.z));
      const Mask due = is_due(frames);
      if (!Any(due)) continue;
      list(meteor, due, frames,
           HeightAfter(frames, in(meteor.position.y), in(meteor.velocity.y), All(kMeteorRadius),
                       All(kMeteorBounce), gravity),
           kMeteorReach);
    }
    of_meteors_ = count;
    for (int i = 0; i < kMaxCars; ++i) {
      meanwhile();
      if (i == player) continue;
      const CarRow& car = block.cars[i];
      const Floats z = in(car.position.z) - own_z;
      const Mask level = hn::Abs(z) < All(i < in.players ? obs::kLevel : 0);
      const Floats frames = hn::IfThenZeroElse(level, z / (own_vz - in(car.velocity.z)));
      const Mask due = hn::And(hn::Or(level, is_due(frames)), Has(in(block.cached.present), i));
      // A car on the road or below it is as low as it can be, since its threat has a limit.
      list(car, due, frames,
           in(car.position.y) + frames * (in(car.velocity.y) - gravity * All(0.5f) * frames),
           kCarReach);
    }
    count_ = count;
  }

  HWY_INLINE void Draw() {
    for (int game = 0; game < kLanes; ++game) {
      for (int i = 0; i < obs::kAllLanes; i += kLanes)
        hn::Store(All(0.0f), kFloat, lanes_ + game * kStride + i);
    }
    Draw(0, of_meteors_, kMeteorReach);
    Draw(of_meteors_, count_, kCarReach);
  }

  HWY_INLINE void Write(ptrdiff_t game, float* out) const {
    for (int i = 0; i < obs::kAllLanes; i += kLanes) {
      hn::StoreU(hn::Load(kFloat, lanes_ + game * kStride + i), kFloat,
                 out + obs::kThreatsStart + i);
    }
  }

 private:
  static constexpr int kStride = 64;  // From one game's lanes to the next's.
  static constexpr int kMostMarks =
      (kMaxMeteors + kMaxCars) * kLanes;  // With room for a whole vector more.

  HWY_INLINE void Draw(size_t first, size_t end, float reach) {
    alignas(kCacheLine) static constexpr auto kMiddles = [] {
      std::array<float, obs::kAllLanes> middles;
      for (const obs::LaneRow& row : obs::kLaneRows) {
        for (int i = 0; i < obs::kThreatLanes; ++i) middles[row.start + i] = row.Middle(i);
      }
      return middles;
    }();
    const auto mark = [&](float x, float threat, const float* middles, float* lanes) HWY_ATTR {
      for (int i = 0; i < obs::kThreatLanes; i += kLanes) {
        const Floats share =
            All(obs::Span(reach)) - hn::Abs(All(x) - hn::Load(kFloat, middles + i));
        hn::Store(hn::Max(hn::Min(share, All(1.0f)) * All(threat), hn::Load(kFloat, lanes + i)),
                  kFloat, lanes + i);
      }
    };
    for (size_t i = first; i < end; ++i) {
      const auto place = static_cast<uint32_t>(places_[i]);
      mark(xs_[0][i], threats_[0][i], &kMiddles[0], lanes_ + (place & -kStride));
      mark(xs_[1][i], threats_[1][i], &kMiddles[place % kStride], lanes_ + place);
    }
  }

  float lanes_[kLanes * kStride];
  // A body marks the first row, and one of the other two. That one starts at its place in `lanes_`.
  float xs_[2][kMostMarks];
  float threats_[2][kMostMarks];
  int32_t places_[kMostMarks];
  size_t of_meteors_;  // Their marks come first.
  size_t count_;
};

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_THREATS_INL_H_
