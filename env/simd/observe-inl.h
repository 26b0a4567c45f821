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
  alignas(32) float own[obs::kOwnCount];  // In the game's units.
  int first_slab;
  int meteor_count;
  alignas(32) int32_t meteor_keys[kMaxMeteors + kBlock];
  alignas(32) int32_t rival_keys[kMaxCars];
  alignas(32) int32_t meteor_ranks[kMaxMeteors + kBlock];
  alignas(32) int32_t rival_ranks[kMaxCars];
  alignas(32) int32_t nearest_meteors[kMaxMeteors + kBlock];
  alignas(32) int32_t nearest_rivals[kMaxCars];
  alignas(32) int32_t keys[obs::kBodies];
  Vec3Array<obs::kBodies> position;
  Vec3Array<obs::kBodies> velocity;
  alignas(32) float threat_x[obs::kBodies];
  alignas(32) float threat_per_blocked_fm[obs::kBodies];
};

HWY_INLINE void GatherOwn(std::span<const Game* const> games, View* views) {
  alignas(32) float sin[kTileGames] = {};
  alignas(32) float cos[kTileGames];
  for (size_t i = 0; i < games.size(); ++i) sin[i] = games[i]->cars.heading[kPlayer];
  for (size_t i = 0; i < games.size(); ++i) obs::ListOwn(*games[i], views[i].own);
  for (int i = 0; i < kTileGames; i += kLanes) {
    Floats sines;
    Floats cosines;
    SinCos(Read(sin + i), sines, cosines);
    Write(sin + i, sines);
    Write(cos + i, cosines);
  }
  for (size_t i = 0; i < games.size(); ++i) {
    views[i].own[obs::kHeadingSin] = sin[i];
    views[i].own[obs::kHeadingCos] = cos[i];
  }
}

HWY_INLINE void EncodeOwn(const View& view, float* out) {
  static constexpr auto kScales = [] {
    std::array<std::array<float, obs::kOwnCount>, 2> table;
    for (int i = 0; i < obs::kOwnCount; ++i) {
      table[0][i] = 1 / obs::kOwn[i].unit;
      table[1][i] = obs::kOwn[i].high;
    }
    return table;
  }();
  for (int i = 0; i < obs::kOwnCount; i += kLanes) {
    const Floats high = Read(kScales[1].data() + i);
    const Floats scaled = Read(view.own + i) * Read(kScales[0].data() + i);
    Write(out + i, hn::Min(hn::Max(scaled, hn::Neg(high)), high));
  }
}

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

// For each of whole blocks of keys, how many are smaller. Only absent keys repeat.
HWY_INLINE void RankKeys(const int32_t* keys, int count, int32_t* ranks) {
  for (int i = 0; i < count; i += kLanes) {
    const Ints own = Read(keys + i);
    Ints rank = All(0);
    for (int j = 0; j < count; ++j) rank = rank - hn::VecFromMask(kInt, All(keys[j]) < own);
    Write(ranks + i, rank);
  }
}

HWY_INLINE void RankBodies(View& view) {
  if (HWY_LIKELY(view.meteor_count <= kBlock)) {
    RankKeys(view.meteor_keys, kBlock, view.meteor_ranks);
  } else {
    RankKeys(view.meteor_keys, (view.meteor_count + kBlock - 1) & -kBlock, view.meteor_ranks);
  }
  RankKeys(view.rival_keys, kMaxCars, view.rival_ranks);
  for (int i = 0; i < kBlock; i += kLanes) {
    Write(view.nearest_meteors + i, All(kAbsentKey));
    Write(view.nearest_rivals + i, All(kAbsentKey));
  }
}

HWY_INLINE void SortBodies(View& view) {
  for (int i = 0; i < kBlock; ++i) {
    view.nearest_meteors[view.meteor_ranks[i]] = view.meteor_keys[i];
    view.nearest_rivals[view.rival_ranks[i]] = view.rival_keys[i];
  }
  for (int i = kBlock; i < view.meteor_count; ++i) {
    view.nearest_meteors[view.meteor_ranks[i]] = view.meteor_keys[i];
  }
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
  GatherOwn(games, views);
  for (size_t i = 0; i < count; ++i) {
    for (size_t at = 0; at < obs::kSize; at += kCacheLine / sizeof(float)) {
      __builtin_prefetch(out + i * obs::kSize + at, /*for writing*/ 1);
    }
    ListBodies(*games[i], views[i]);
  }
  for (size_t i = 0; i < count; ++i) GradeSlabs(*games[i], views[i]);
  for (size_t i = 0; i < count; ++i) RankBodies(views[i]);
  for (size_t i = 0; i < count; ++i) SortBodies(views[i]);
  for (size_t i = 0; i < count; ++i) PickBodies(*games[i], views[i]);
  for (size_t i = 0; i < count; ++i) {
    float* row = out + i * obs::kSize;
    EncodeOwn(views[i], row);
    std::memcpy(row + obs::kSlabsStart, views[i].slabs + views[i].first_slab,
                obs::kSlabs * sizeof(float));
  }
  for (size_t i = 0; i < count; ++i) DescribeBodies(*games[i], views[i], out + i * obs::kSize);
  for (size_t i = 0; i < count; ++i) MapThreats(views[i], out + i * obs::kSize);
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_OBSERVE_INL_H_
