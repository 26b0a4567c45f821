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

#include "env/observation/observation.h"
#include "env/simd/kernels.h"
#include "env/simd/stages-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

inline constexpr int kBlock = 8;  // Slabs are copied in whole blocks of this many.
inline constexpr int32_t kAbsentKey = INT32_MAX & ~obs::kKeyIndexMask;

// What is picked from one game, on its way to the observation.
struct View {
  alignas(32) float damage[obs::kSlabs + kBlock];
  alignas(32) float own[obs::kOwnCount];  // In the game's units.
  uint8_t age[obs::kSlabs + kBlock];
  int32_t first_slab;
  alignas(32) int32_t meteor_keys[kMaxMeteors + kLanes];
  alignas(32) int32_t rival_keys[kMaxCars];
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

// Copies the three blocks of the road's ring that hold the observed slabs.
HWY_INLINE void UnrollRoad(const Game& game, View& view) {
  view.first_slab = game.origin_slab + SlabUnder(game.PlayerZ());
  for (int i = 0; i < obs::kSlabs + kBlock; i += kBlock) {
    const int cell = Road::Cell((view.first_slab & -kBlock) + i);
    std::memcpy(view.age + i, game.road.age + cell, kBlock);
    std::memcpy(view.damage + i, game.road.damage + cell, kBlock * sizeof(float));
  }
}

HWY_INLINE void GradeSlabs(const View& view, float* out) {
  static constexpr auto kWearPerDamage = [] {
    std::array<float, obs::kSlabs + 2 * kStrongSlabPeriod> wear;
    for (int i = 0; i < std::ssize(wear); ++i) wear[i] = obs::kWorn / Durability(i);
    return wear;
  }();
  const int first = view.first_slab & (kBlock - 1);
  const int phase = view.first_slab % kStrongSlabPeriod + kStrongSlabPeriod;
  for (int i = 0; i < obs::kSlabs; i += kLanes) {
    const Ints age =
        hn::PromoteTo(kInt, hn::LoadU(hn::Rebind<uint8_t, IntTag>(), view.age + first + i));
    const Floats worn = Read(view.damage + first + i) * Read(kWearPerDamage.data() + phase + i);
    const Floats shaking = All(obs::kShaking) +
                           hn::ConvertTo(kFloat, age - All(1)) * All(obs::kConditionPerShakeFrame);
    const Floats broken =
        hn::IfThenElse(Where(age > All(Road::kLastCarryingAge)), All(obs::kGone), shaking);
    Write(out + obs::kSlabsStart + i, hn::IfThenElse(Where(age > All(0)), broken, worn));
  }
}

HWY_INLINE Ints Keys(Floats distance, int first_index) {
  const Ints steps = hn::ConvertInRangeTo(kInt, distance * All(obs::kKeySteps));
  return hn::ShiftLeft<obs::kKeyIndexBits>(steps) | Counting(first_index);
}

// Returns how many meteors are shown.
HWY_INLINE int ListBodies(const Game& game, View& view) {
  const Floats player_z = All(game.PlayerZ());
  std::ranges::fill(view.meteor_keys, kAbsentKey);
  int count = 0;
  for (int i = 0; i < game.meteor_count; i += kLanes) {
    const Floats x = Read(game.meteors.position.x + i);
    const Floats ahead = Read(game.meteors.position.z + i) - player_z;
    const Mask reaches_road = hn::Or(hn::Abs(x) < All(obs::kMeteorWidest),
                                     x * Read(game.meteors.velocity.x + i) < All(0.0f));
    const Mask in_range = hn::And(ahead > All(-obs::kMeteorBehind), ahead < All(kHorizon));
    const Mask shown =
        Every(reaches_road, in_range, Read(game.meteors.position.y + i) > All(obs::kMeteorLowest));
    Append(Keys(ahead + All(obs::kMeteorBehind), i), shown, view.meteor_keys, count);
  }
  Write(view.meteor_keys + count, All(kAbsentKey));
  for (int i = 0; i < kMaxCars; i += kLanes) {
    const Floats distance = hn::Abs(Read(game.cars.position.z + i) - player_z);
    const auto rival = hn::And(Counting(i) > All(kPlayer), Counting(i) < All(game.CarCount()));
    Write(view.rival_keys + i,
          hn::IfThenElse(rival, Keys(hn::Min(distance, All(kHorizon)), i), All(kAbsentKey)));
  }
  return count;
}

// Keeps the smallest keys so far, in order.
template <int kCount>
HWY_INLINE void Offer(Ints key, Ints (&smallest)[kCount]) {
#pragma GCC unroll 8
  for (Ints& kept : smallest) {
    const Ints larger = hn::Max(kept, key);
    kept = hn::Min(kept, key);
    key = larger;
  }
}

using NearestKeys = int32_t[obs::kBodies][kTileGames];

// Here the lanes run across the games.
HWY_INLINE void FindNearest(const View* views, int most_meteors, NearestKeys& nearest) {
  for (int i = 0; i < kTileGames; i += kLanes) {
    Ints meteors[obs::kMeteors];
    Ints rivals[obs::kRivals];
    std::ranges::fill(meteors, All(kAbsentKey));
    std::ranges::fill(rivals, All(kAbsentKey));
    for (int j = 0; j < most_meteors; ++j) {
      const Ints key =
          Collect(kInt, [&](int lane) HWY_ATTR { return views[i + lane].meteor_keys[j]; });
      Offer(key, meteors);
    }
    for (int car = 1; car < kMaxCars; ++car) {
      Offer(Collect(kInt, [&](int lane) HWY_ATTR { return views[i + lane].rival_keys[car]; }),
            rivals);
    }
    for (int j = 0; j < obs::kMeteors; ++j) Write(nearest[j] + i, meteors[j]);
    for (int j = 0; j < obs::kRivals; ++j) Write(nearest[obs::kMeteors + j] + i, rivals[j]);
  }
}

HWY_INLINE void PickBodies(const Game& game, const NearestKeys& nearest, size_t index, View& view) {
#pragma GCC unroll 2
  for (int i = 0; i < obs::kBodies; i += kLanes) {
    int32_t keys[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) keys[lane] = nearest[i + lane][index];
    const auto pick = [&](const float* meteors, const float* cars) HWY_ATTR {
      return Collect(kFloat, [&](int lane) HWY_ATTR {
        return (i + lane < obs::kMeteors ? meteors : cars)[keys[lane] & obs::kKeyIndexMask];
      });
    };
    Write(view.keys + i, Read(keys));
    Write(view.position.x + i, pick(game.meteors.position.x, game.cars.position.x));
    Write(view.position.y + i, pick(game.meteors.position.y, game.cars.position.y));
    Write(view.position.z + i, pick(game.meteors.position.z, game.cars.position.z));
    Write(view.velocity.x + i, pick(game.meteors.velocity.x, game.cars.velocity.x));
    Write(view.velocity.y + i, pick(game.meteors.velocity.y, game.cars.velocity.y));
    Write(view.velocity.z + i, pick(game.meteors.velocity.z, game.cars.velocity.z));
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
  int most_meteors = 0;
  NearestKeys nearest;
  const auto row = [out](size_t i) { return out + i * obs::kSize; };
  GatherOwn(games, views);
  RunObservationStage<0, 2>(games, out, [&](size_t i) HWY_ATTR {
    most_meteors = std::max(most_meteors, ListBodies(*games[i], views[i]));
  });
  RunObservationStage<2, 3>(games, out,
                            [&](size_t i) HWY_ATTR { UnrollRoad(*games[i], views[i]); });
  for (size_t i = games.size(); i < kTileGames; ++i) {
    std::ranges::fill(views[i].meteor_keys, kAbsentKey);
    std::ranges::fill(views[i].rival_keys, kAbsentKey);
  }
  FindNearest(views, most_meteors, nearest);
  RunObservationStage<3, 6>(
      games, out, [&](size_t i) HWY_ATTR { PickBodies(*games[i], nearest, i, views[i]); });
  RunObservationStage<6, 8>(games, out, [&](size_t i) HWY_ATTR {
    EncodeOwn(views[i], row(i));
    GradeSlabs(views[i], row(i));
  });
  RunObservationStage<8, 11>(
      games, out, [&](size_t i) HWY_ATTR { DescribeBodies(*games[i], views[i], row(i)); });
  RunObservationStage<11, 14>(games, out, [&](size_t i) HWY_ATTR { MapThreats(views[i], row(i)); });
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_OBSERVE_INL_H_
