// The rows of lanes of observation version 1: the SIMD twin of reference::ObserveLanes.

#if defined(XWORLD_ENV_SIMD_THREATS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_THREATS_INL_H_
#undef XWORLD_ENV_SIMD_THREATS_INL_H_
#else
#define XWORLD_ENV_SIMD_THREATS_INL_H_
#endif

#include <array>
#include <cstdint>

#include "env/observation/observation.h"
#include "env/simd/meteors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_INLINE Floats HeightInFlight(Floats frames, Floats y, Floats vy, Floats gravity) {
  return y + frames * (vy - gravity * All(0.5f) * frames);
}

HWY_INLINE Floats HeightAfter(Floats frames, Floats y, Floats vy, Floats rest, Floats bounce,
                              Floats gravity) {
  // Whichever zero Max picks, the sum under the root is the same.
  const Floats impact = hn::Sqrt(vy * vy + (gravity + gravity) * hn::Max(y - rest, All(0.0f)));
  const Floats since_landing = frames - (vy + impact) * (All(1.0f) / gravity);
  const Floats rebound = since_landing * (bounce * impact - gravity * All(0.5f) * since_landing);
  return hn::IfThenElse(since_landing < All(0.0f), HeightInFlight(frames, y, vy, gravity),
                        rest + hn::IfThenElseZero(rebound > All(0.0f), rebound));
}

// Few of a game's bodies will pass near its car. Vectors across games find those and list them, and
// then vectors across the lanes draw each one's marks.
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
    Marks* marks = marks_;
    Ints entries = hn::Iota(kInt, 0) * All((1 << kPlaceBits) + kStride);
    const auto list = [&](const auto& body, Mask due, Floats frames, Floats y,
                          float reach) HWY_ATTR {
      const Floats too_low = hn::Min(All(reach + obs::kThreatHeadroom) - y, All(obs::kMaxThreat));
      const Mask near = frames <= All(obs::kNearFrames);
      const Floats x = in(body.position.x) - own_x + in(body.velocity.x) * frames;
      const Floats second_x = x - hn::IfThenElseZero(near, own_vx * frames);
      const Floats gain = hn::IfThenElse(near, All(obs::kNear.gain), All(obs::kFar.gain));
      const Floats delay = hn::IfThenElse(near, All(obs::kNear.delay), All(obs::kFar.delay));
      const Floats weight = All(obs::kThreat.gain) / (All(obs::kThreat.delay) + frames);
      hn::Store(x * All(1 / obs::kLaneWidth), kFloat, marks->x[0]);
      hn::Store(second_x * All(1 / obs::kLaneWidth), kFloat, marks->x[1]);
      hn::Store(too_low * weight, kFloat, marks->threat[0]);
      hn::Store(too_low * (gain / (delay + frames)), kFloat, marks->threat[1]);
      const Floats widest = All(obs::kFar.Offset(obs::kThreatLanes) + reach);
      const Mask shown =
          Every(due, All(obs::kMeteorLowest) < in(body.position.y), All(0.0f) < too_low,
                hn::Min(hn::Abs(x), hn::Abs(second_x)) < widest);
      const Ints start = hn::IfThenElse(ForInts(near), All(obs::kNear.start), All(obs::kFar.start));
      hn::StoreU(hn::Compress(entries + start, ForInts(shown)), kInt, entries_ + count);
      count += hn::CountTrue(kFloat, shown);
      entries += All(kMarksFloats << kPlaceBits);
      ++marks;
    };

    // Which rows have a meteor that is due is hard to predict, so no branch asks.
    Floats frames_of[kMaxMeteors];
    const MeteorRow* due_rows[kMaxMeteors];
    int due_count = 0;
    for (int m = 0, rows = MeteorRows(block, in, wanted); m < rows; ++m) {
      const MeteorRow& meteor = block.meteors[m];
      const Floats frames = (in(meteor.position.z) - own_z) / (own_vz - in(meteor.velocity.z));
      frames_of[due_count] = frames;
      due_rows[due_count] = &meteor;
      due_count += int{Any(is_due(frames))};
    }
    for (int i = 0; i < kMaxCars; ++i) {
      meanwhile();
      if (i == player) continue;
      const CarRow& car = block.cars[i];
      const Floats z = in(car.position.z) - own_z;
      const Mask level = hn::Abs(z) < All(i < in.players ? obs::kLevel : 0);
      const Floats frames = hn::IfThenZeroElse(level, z / (own_vz - in(car.velocity.z)));
      const Mask due = hn::And(hn::Or(level, is_due(frames)), Has(in(block.cached.present), i));
      list(car, due, frames,
           HeightInFlight(frames, in(car.position.y), in(car.velocity.y), gravity), kCarReach);
    }
    cars_ = count;
    for (int i = 0; i < due_count; ++i) {
      const MeteorRow& meteor = *due_rows[i];
      const Floats y = HeightAfter(frames_of[i], in(meteor.position.y), in(meteor.velocity.y),
                                   All(kMeteorRadius), All(kMeteorBounce), gravity);
      list(meteor, is_due(frames_of[i]), frames_of[i], y, kMeteorReach);
    }
    count_ = count;
  }

  HWY_INLINE void Draw() {
    for (ptrdiff_t game = 0; game < kLanes; ++game) {
      for (int i = 0; i < obs::kAllLanes; i += kLanes) {
        hn::Store(All(0.0f), kFloat, lanes_ + game * kStride + i);
      }
    }
    Draw(0, cars_, kCarReach);
    Draw(cars_, count_, kMeteorReach);
  }

  HWY_INLINE void Write(ptrdiff_t game, float* out) const {
    for (int i = 0; i < obs::kAllLanes; i += kLanes) {
      hn::StoreU(hn::Load(kFloat, lanes_ + game * kStride + i), kFloat,
                 out + obs::kThreatsStart + i);
    }
  }

 private:
  // One body of each game marks `threat`, and either `near` or `far`.
  struct Marks {
    float x[2][kLanes];  // In lane widths.
    float threat[2][kLanes];
  };

  static constexpr int kMarksFloats = sizeof(Marks) / sizeof(float);
  static constexpr int kBodies = kMaxMeteors + kMaxCars - 1;
  static constexpr int kStride = 64;  // From one game's lanes to the next's.
  static constexpr int kPlaceBits = 16;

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
      const auto entry = static_cast<uint32_t>(entries_[i]);
      const size_t place = entry % (1 << kPlaceBits);
      const float* its = reinterpret_cast<const float*>(marks_) + (entry >> kPlaceBits);
      mark(its[0], its[2 * kLanes], &kMiddles[0], lanes_ + (place & -kStride));
      mark(its[kLanes], its[3 * kLanes], &kMiddles[place % kStride], lanes_ + place);
    }
  }

  float lanes_[kLanes * kStride];
  Marks marks_[kBodies];
  // For each body that shows, cars first: where in `marks_` it starts, above the place in `lanes_`
  // of its second row.
  int32_t entries_[kBodies * kLanes];
  size_t cars_;
  size_t count_;
};

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_THREATS_INL_H_
