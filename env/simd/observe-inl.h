// The state observation of a tile of games: the SIMD twin of reference::Observe.

#if defined(XWORLD_ENV_SIMD_OBSERVE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_OBSERVE_INL_H_
#undef XWORLD_ENV_SIMD_OBSERVE_INL_H_
#else
#define XWORLD_ENV_SIMD_OBSERVE_INL_H_
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "env/contact.h"
#include "env/kernels.h"
#include "env/observation.h"
#include "env/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

inline constexpr int kBlock = 8;  // Keys and slabs are handled in whole blocks of this many.
inline constexpr int32_t kAbsentKey = INT32_MAX & ~obs::kKeyIndexMask;

// What is picked from one game, on its way to the observation.
struct View {
  alignas(32) float slabs[obs::kSlabs + kBlock];
  int first_slab;
  int meteor_count;
  alignas(32) int32_t meteor_keys[kMaxMeteors + kBlock];
  alignas(32) int32_t rival_keys[kMaxCars];
  alignas(32) int32_t nearest_meteors[kMaxMeteors + kBlock];
  alignas(32) int32_t nearest_rivals[kMaxCars];
  alignas(32) int32_t keys[obs::kBodies];
  Vec3Array<obs::kBodies> position;
  Vec3Array<obs::kBodies> velocity;
  alignas(32) float threat_x[obs::kBodies];
  alignas(32) float threat_per_blocked_fm[obs::kBodies];
};

// The conditions of the three blocks of the road's ring that hold the observed slabs.
HWY_INLINE void GradeSlabs(const Game& game, View& view) {
  static constexpr auto kWearPerDamage = [] {
    std::array<float, obs::kSlabs + kBlock + kStrongSlabPeriod> wear;
    for (int i = 0; i < std::ssize(wear); ++i) wear[i] = obs::kWorn / Durability(i);
    return wear;
  }();
  const int32_t under_player = game.origin_slab + SlabAt(game.PlayerZ());
  view.first_slab = under_player & (kBlock - 1);
  const int32_t first = under_player - view.first_slab;
  const int phase = (first % kStrongSlabPeriod + kStrongSlabPeriod) % kStrongSlabPeriod;
  for (int i = 0; i < obs::kSlabs + kBlock; i += kLanes) {
    const int cell = Road::Cell(first + i);
    const Ints age =
        hn::PromoteTo(kInt, hn::LoadU(hn::Rebind<uint8_t, IntTag>(), game.road.age + cell));
    const Floats worn = Read(game.road.damage + cell) * Read(kWearPerDamage.data() + phase + i);
    const Floats shaking = All(obs::kShaking) +
                           hn::ConvertTo(kFloat, age - All(1)) * All(obs::kConditionPerShakeFrame);
    const Floats broken =
        hn::IfThenElse(Where(age > All(Road::kLastCarryingAge)), All(obs::kGone), shaking);
    Write(view.slabs + i, hn::IfThenElse(Where(age > All(0)), broken, worn));
  }
}

HWY_INLINE Ints Keys(Floats distance, int first_index) {
  const Ints steps = hn::ConvertInRangeTo(kInt, distance * All(obs::kKeySteps));
  return hn::ShiftLeft<obs::kKeyIndexBits>(steps) | Counting(first_index);
}

HWY_INLINE void ListBodies(const Game& game, View& view) {
  const Floats player_z = All(game.PlayerZ());
  int count = 0;
  for (int i = 0; i < game.meteor_count; i += kLanes) {
    const Floats x = Read(game.meteors.position.x + i);
    const Floats ahead = Read(game.meteors.position.z + i) - player_z;
    const Mask reaches_road = hn::Or(hn::Abs(x) < All(obs::kMeteorWidest),
                                     x * Read(game.meteors.velocity.x + i) < All(0.0f));
    const Mask shown =
        Every(reaches_road, ahead > All(-obs::kMeteorBehind),
              ahead<All(kHorizon), Read(game.meteors.position.y + i)> All(obs::kMeteorLowest));
    Append(Keys(ahead + All(obs::kMeteorBehind), i), shown, view.meteor_keys, count);
  }
  view.meteor_count = count;
  for (int i = 0; i < kBlock; i += kLanes) {
    Write(view.meteor_keys + count + i, All(kAbsentKey));
    const Floats distance = hn::Abs(Read(game.cars.position.z + i) - player_z);
    const auto rival = hn::And(Counting(i) > All(kPlayer), Counting(i) < All(game.CarCount()));
    Write(view.rival_keys + i,
          hn::IfThenElse(rival, Keys(hn::Min(distance, All(kHorizon)), i), All(kAbsentKey)));
  }
}

// Sorts whole blocks of keys by counting, for each, the smaller ones. Only absent keys repeat.
HWY_INLINE void SortKeys(const int32_t* keys, int count, int32_t* sorted) {
  for (int i = 0; i < kBlock; i += kLanes) Write(sorted + i, All(kAbsentKey));
  for (int i = 0; i < count; i += kLanes) {
    const Ints own = Read(keys + i);
    Ints rank = All(0);
    for (int j = 0; j < count; ++j) rank = rank - hn::VecFromMask(kInt, All(keys[j]) < own);
    alignas(32) int32_t ranks[kLanes];
    Write(ranks, rank);
    for (int lane = 0; lane < kLanes; ++lane) sorted[ranks[lane]] = keys[i + lane];
  }
}

HWY_INLINE void RankBodies(View& view) {
  if (HWY_LIKELY(view.meteor_count <= kBlock)) {
    SortKeys(view.meteor_keys, kBlock, view.nearest_meteors);
  } else {
    SortKeys(view.meteor_keys, (view.meteor_count + kBlock - 1) & -kBlock, view.nearest_meteors);
  }
  SortKeys(view.rival_keys, kMaxCars, view.nearest_rivals);
}

HWY_INLINE void PickBodies(const Game& game, View& view) {
  for (int body = 0; body < obs::kMeteors; ++body) {
    view.keys[body] = view.nearest_meteors[body];
    const int meteor = view.keys[body] & obs::kKeyIndexMask;
    view.position.Set(body, game.meteors.position.Get(meteor));
    view.velocity.Set(body, game.meteors.velocity.Get(meteor));
  }
  for (int body = obs::kMeteors; body < obs::kBodies; ++body) {
    view.keys[body] = view.nearest_rivals[body - obs::kMeteors];
    const int car = view.keys[body] & obs::kKeyIndexMask;
    view.position.Set(body, game.cars.position.Get(car));
    view.velocity.Set(body, game.cars.velocity.Get(car));
  }
}

HWY_INLINE Floats HeightAfter(Floats frames, Floats y, Floats vy, Floats rest, Floats bounce) {
  // Whichever zero Max picks, the sum under the root is the same.
  const Floats impact = hn::Sqrt(vy * vy + All(2 * kGravity) * hn::Max(y - rest, All(0.0f)));
  const Floats since_landing = frames - (vy + impact) * All(1 / kGravity);
  const Floats falling = y + frames * (vy - All(kGravity / 2) * frames);
  const Floats rebound = since_landing * (bounce * impact - All(kGravity / 2) * since_landing);
  return hn::IfThenElse(since_landing < All(0.0f), falling,
                        rest + hn::IfThenElseZero(rebound > All(0.0f), rebound));
}

template <obs::Body kFeature>
HWY_INLINE void Put(Floats value, Mask present, float* first_body) {
  const Floats encoded = Limit(value * All(1 / obs::kBody[kFeature].unit), obs::kClip);
  Write(first_body + obs::BodyIndex(kFeature, 0), hn::IfThenElseZero(present, encoded));
}

HWY_INLINE void DescribeBodies(const Game& game, View& view, float* out) {
  const Vec3 own = game.cars.position.Get(kPlayer);
  const Vec3 own_velocity = game.cars.velocity.Get(kPlayer);
  for (int i = 0; i < obs::kBodies; i += kLanes) {
    const Mask present = Where(Read(view.keys + i) < All(kAbsentKey));
    const Floats height = Read(view.position.y + i);
    const Floats climb = Read(view.velocity.y + i);
    const Floats x = Read(view.position.x + i) - All(own.x);
    const Floats z = Read(view.position.z + i) - All(own.z);
    const Floats vx = Read(view.velocity.x + i) - All(own_velocity.x);
    const Floats vz = Read(view.velocity.z + i) - All(own_velocity.z);
    Put<obs::kBodyX>(x, present, out + i);
    Put<obs::kBodyY>(height - All(own.y), present, out + i);
    Put<obs::kBodyZ>(z, present, out + i);
    Put<obs::kBodyVz>(vz, present, out + i);

    const Mask closing = z * vz < All(0.0f);
    const Floats frames =
        hn::IfThenElseZero(closing, hn::Min(hn::Abs(z / vz), All(obs::kMaxPassFrames)));
    const Floats imminence =
        hn::IfThenElseZero(hn::And(present, closing),
                           All(obs::kImminenceFrames) / (All(obs::kImminenceFrames) + frames));
    const Mask meteor = Where(Counting(i) < All(obs::kMeteors));
    const Floats pass_y =
        HeightAfter(frames, height, climb, hn::IfThenElseZero(meteor, All(kMeteorRadius)),
                    hn::IfThenElseZero(meteor, All(kMeteorBounce)));
    Write(out + obs::BodyIndex(obs::kImminence, i), imminence);
    Put<obs::kPassX>(x + vx * frames, present, out + i);
    Put<obs::kPassY>(pass_y, present, out + i);

    const Floats safe_y = hn::IfThenElse(meteor, All(kMeteorReach + obs::kThreatHeadroom),
                                         All(kCarReach + obs::kThreatHeadroom));
    const Floats too_low = hn::Min(hn::Max(safe_y - pass_y, All(0.0f)), All(obs::kMaxThreat));
    Write(view.threat_x + i, x + Read(view.velocity.x + i) * frames);
    Write(view.threat_per_blocked_fm + i, imminence * too_low * All(1 / obs::kLaneWidth));
  }
}

HWY_INLINE void MapThreats(const View& view, float* out) {
  for (int lane = 0; lane < obs::kThreatLanes; lane += kLanes) {
    const Floats offset = All(obs::LaneOffset(lane)) + hn::Iota(kFloat, 0) * All(obs::kLaneWidth);
    Floats threat = All(0.0f);
    for (int body = 0; body < obs::kBodies; ++body) {
      const float reach = body < obs::kMeteors ? kMeteorReach : kCarReach;
      const Floats blocked =
          All(reach + obs::kLaneWidth / 2) - hn::Abs(All(view.threat_x[body]) - offset);
      threat = hn::Max(
          threat, hn::Min(blocked, All(obs::kLaneWidth)) * All(view.threat_per_blocked_fm[body]));
    }
    Write(out + obs::kThreatsStart + lane, threat + All(0.0f));  // The sum turns a -0 into 0.
  }
}

inline void Observe(std::span<const Game* const> games, float* out) {
  View views[kTileGames];
  const size_t count = games.size();
  for (size_t i = 0; i < count; ++i) ListBodies(*games[i], views[i]);
  for (size_t i = 0; i < count; ++i) GradeSlabs(*games[i], views[i]);
  for (size_t i = 0; i < count; ++i) RankBodies(views[i]);
  for (size_t i = 0; i < count; ++i) PickBodies(*games[i], views[i]);
  for (size_t i = 0; i < count; ++i) {
    float* row = out + i * obs::kSize;
    obs::ObserveOwn(*games[i], row);
    std::memcpy(row + obs::kSlabsStart, views[i].slabs + views[i].first_slab,
                obs::kSlabs * sizeof(float));
  }
  for (size_t i = 0; i < count; ++i) DescribeBodies(*games[i], views[i], out + i * obs::kSize);
  for (size_t i = 0; i < count; ++i) MapThreats(views[i], out + i * obs::kSize);
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_OBSERVE_INL_H_
