// The state observation of a block of games: the SIMD twin of reference::Observe.

#if defined(XWORLD_ENV_SIMD_OBSERVE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_OBSERVE_INL_H_
#undef XWORLD_ENV_SIMD_OBSERVE_INL_H_
#else
#define XWORLD_ENV_SIMD_OBSERVE_INL_H_
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "env/observation/observation.h"
#include "env/simd/threats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

inline constexpr int32_t kAbsentKey = INT32_MAX & ~obs::kKeyIndexMask;

// Each lane's observation. Those that nobody wants share one.
using Outputs = float* [kLanes];

// The next block's observations usually follow this one's, and are fetched meanwhile. In a race,
// each player fetches its share of them.
template <int kVersion>
struct NextOutput {
  static constexpr int kBytes = sizeof(float) * obs::Size(kVersion);
  static constexpr int kLines = 1 + kLanes * kBytes / kCacheLine / (obs::kMeteors + kLanes);

  HWY_INLINE NextOutput(const float* first, int players, int player)
      : at(std::bit_cast<uintptr_t>(first) +
           (uintptr_t{kBlockGames} * players + uintptr_t{kLanes - 1} * player) * kBytes) {}

  HWY_INLINE void More() {
    for (int i = 0; i < kLines; ++i, at += kCacheLine) {
      __builtin_prefetch(std::bit_cast<const void*>(at), 0, 2);
    }
  }

  uintptr_t at;
};

// Writes four values of each game, from `first` on.
HWY_INLINE void WriteFour(const Floats* values, const Outputs& out, int first) {
  const hn::Repartition<double, FloatTag> pairs;
  const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(kFloat, values[0], values[1]));
  const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(kFloat, values[2], values[3]));
  const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(kFloat, values[0], values[1]));
  const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(kFloat, values[2], values[3]));
  const auto write = [&](int game, auto fours) HWY_ATTR {
    const hn::BlockDFromD<FloatTag> four;
    const Floats all = hn::BitCast(kFloat, fours);
    [&]<int... kBlock>(std::integer_sequence<int, kBlock...>) HWY_ATTR {
      (hn::StoreU(hn::ExtractBlock<kBlock>(all), four, out[4 * kBlock + game] + first), ...);
    }(std::make_integer_sequence<int, kLanes / 4>());
  };
  write(0, hn::InterleaveLower(pairs, low01, low23));
  write(1, hn::InterleaveUpper(pairs, low01, low23));
  write(2, hn::InterleaveLower(pairs, high01, high23));
  write(3, hn::InterleaveUpper(pairs, high01, high23));
}

HWY_INLINE void ObserveOwn(const Block& block, int player, Part in, const Outputs& out) {
  const CarRow& car = block.cars[player];
  Ints into_weather = All(0);
  for (int p = 0; p < in.players; ++p) {
    const double* scores = block.player(p).score;
    alignas(kCacheLine) Row<int32_t> into;
    for (ptrdiff_t lane = in.at; lane < in.at + kLanes; ++lane) {
      into[lane] =
          static_cast<int32_t>(std::max(scores[lane] - block.cached.weather_start[lane], 0.0));
    }
    into_weather = hn::Max(into_weather, in(into));
  }
  const Floats z = in(car.position.z);
  const Floats progress = z - hn::ConvertTo(kFloat, SlabsAt(z)) * All(kSlabLength);
  Floats own[obs::kOwnCount];
  own[obs::kX] = in(car.position.x) / in(block.cached.road_width);
  own[obs::kY] = in(car.position.y);
  own[obs::kSlabProgress] = hn::IfThenZeroElse(progress < All(0.0f), progress);
  own[obs::kVx] = in(car.velocity.x);
  own[obs::kVy] = in(car.velocity.y);
  own[obs::kVz] = in(car.velocity.z);
  SinCos(in(car.heading), own[obs::kHeadingSin], own[obs::kHeadingCos]);
  own[obs::kYawRate] = in(car.yaw_rate);
  own[obs::kWobble] = in(car.wobble);
  own[obs::kGrounded] = hn::ConvertTo(kFloat, in(car.grounded));
  own[obs::kBoostCooldown] = hn::ConvertTo(kFloat, in(block.player(player).boost_cooldown));
  own[obs::kRain] = in(block.cached.rain);
  own[obs::kWeatherDistance] = hn::ConvertTo(kFloat, All(kScorePerWeather) - into_weather);
  own[obs::kMeteorInterval] = in(block.cached.meteor_interval);
  own[obs::kExtra] = in(block.cached.extra);
#pragma GCC unroll 16
  for (int i = 0; i < obs::kOwnCount; ++i) {
    own[i] = Limit(own[i] * All(1 / obs::kOwn[i].unit), obs::kOwn[i].high);
  }
#pragma GCC unroll 4
  for (int i = 0; i < obs::kOwnCount; i += 4) WriteFour(own + i, out, i);
}

// One game's observed slabs, out of their ring. They are copied in whole runs of eight.
struct ObservedSlabs {
  static constexpr int kRun = 8;

  HWY_INLINE void Copy(const Road& road, int32_t slab, int32_t window_start) {
    first_slab = slab;
    for (int i = 0; i < obs::kSlabs + kRun; i += kRun) {
      const int cell = Road::Cell((slab & -kRun) + i);
      std::memcpy(age + i, road.age + cell, kRun);
      std::memcpy(damage + i, road.damage + cell, kRun * sizeof(float));
    }
    if (HWY_UNLIKELY(slab < window_start)) {
      std::fill_n(age + (slab & (kRun - 1)), std::min(window_start - slab, obs::kSlabs),
                  Road::kMaxAge);
    }
  }

  // Here vectors run along the road.
  HWY_INLINE void WriteConditions(float* out) const {
    static constexpr auto kWearPerDamage = [] {
      std::array<float, obs::kSlabs + 2 * kStrongSlabPeriod> wear;
      for (int i = 0; i < std::ssize(wear); ++i) wear[i] = obs::kWorn / Durability(i);
      return wear;
    }();
    const int first = first_slab & (kRun - 1);
    const int phase = first_slab % kStrongSlabPeriod + kStrongSlabPeriod;
    for (int i = 0; i < obs::kSlabs; i += kLanes) {
      const Ints ages =
          hn::PromoteTo(kInt, hn::LoadU(hn::Rebind<uint8_t, IntTag>(), age + first + i));
      const Floats worn =
          hn::LoadU(kFloat, damage + first + i) * hn::LoadU(kFloat, &kWearPerDamage[phase + i]);
      const Floats shaking = All(obs::kShaking) + hn::ConvertTo(kFloat, ages - All(1)) *
                                                      All(obs::kConditionPerShakeFrame);
      const Floats broken =
          hn::IfThenElse(Where(ages > All(Road::kLastCarryingAge)), All(obs::kGone), shaking);
      hn::StoreU(hn::IfThenElse(Where(ages > All(0)), broken, worn), kFloat,
                 out + obs::kSlabsStart + i);
    }
  }

  alignas(32) float damage[obs::kSlabs + kRun];
  uint8_t age[obs::kSlabs + kRun];
  int32_t first_slab;
};

HWY_INLINE Ints Keys(Mask shown, Floats distance, int index) {
  const Ints steps = hn::ConvertInRangeTo(kInt, distance * All(obs::kKeySteps));
  return hn::IfThenElse(ForInts(shown), hn::ShiftLeft<obs::kKeyIndexBits>(steps) | All(index),
                        All(kAbsentKey));
}

// Keeps the smallest keys so far, in order.
template <int kCount>
HWY_INLINE void KeepSmallest(Ints key, Ints (&smallest)[kCount]) {
#pragma GCC unroll 8
  for (Ints& kept : smallest) {
    const Ints larger = hn::Max(kept, key);
    kept = hn::Min(kept, key);
    key = larger;
  }
}

// The bodies that are shown, on their way to the observation.
struct alignas(kCacheLine) Bodies {
  Row<int32_t> keys[obs::kBodies];
  MeteorRow motion[obs::kBodies];
  Row<float> threat_x[obs::kBodies];
  Row<float> threat_per_blocked_fm[obs::kBodies];
};

HWY_INLINE void FindNearest(const Block& block, int player, Part in, Mask wanted, Bodies& bodies) {
  // The other lanes find no meteor, which spares Pick() their rows.
  const Floats player_z = hn::IfThenElse(wanted, in(block.cars[player].position.z), All(-1e30f));
  const Floats widest = RoadHalfWidths(block, in) + All(kMeteorReach);
  Ints meteors[obs::kMeteors];
  std::ranges::fill(meteors, All(kAbsentKey));
  for (int m = 0, rows = MeteorRows(block, in, wanted); m < rows; ++m) {
    const MeteorRow& row = block.meteors[m];
    const Floats x = in(row.position.x);
    const Floats ahead = in(row.position.z) - player_z;
    const Mask reaches_road = hn::Or(hn::Abs(x) < widest, x * in(row.velocity.x) < All(0.0f));
    const Mask shown = Every(reaches_road, All(-obs::kMeteorBehind) < ahead, ahead < All(kHorizon),
                             All(obs::kMeteorLowest) < in(row.position.y));
    KeepSmallest(Keys(shown, ahead + All(obs::kMeteorBehind), m), meteors);
  }
  Ints rivals[obs::kRivals];
  std::ranges::fill(rivals, All(kAbsentKey));
  for (int i = 0; i < kMaxCars; ++i) {
    if (i == player) continue;
    const Floats distance =
        hn::Min(hn::Abs(in(block.cars[i].position.z) - player_z), All(kHorizon));
    KeepSmallest(Keys(Has(in(block.cached.present), i), distance, i), rivals);
  }
  for (int i = 0; i < obs::kMeteors; ++i) in.Write(bodies.keys[i], meteors[i]);
  for (int i = 0; i < obs::kRivals; ++i) in.Write(bodies.keys[obs::kMeteors + i], rivals[i]);
}

// Picks from `rows` the bodies that `keys` name. Gather instructions are slower on most CPUs.
HWY_INLINE void Pick(const auto* rows, int first, int end, Part in, Ints keys, MeteorRow& body) {
  const Ints index = keys & All(obs::kKeyIndexMask);
  Floats x = All(0.0f), y = x, z = x, vx = x, vy = x, vz = x;
  Ints at = All(first);
  for (int i = first; i < end; ++i, at += All(1)) {
    const Mask here = Where(index == at);
    x = hn::IfThenElse(here, in(rows[i].position.x), x);
    y = hn::IfThenElse(here, in(rows[i].position.y), y);
    z = hn::IfThenElse(here, in(rows[i].position.z), z);
    vx = hn::IfThenElse(here, in(rows[i].velocity.x), vx);
    vy = hn::IfThenElse(here, in(rows[i].velocity.y), vy);
    vz = hn::IfThenElse(here, in(rows[i].velocity.z), vz);
  }
  in.Write(body.position.x, x);
  in.Write(body.position.y, y);
  in.Write(body.position.z, z);
  in.Write(body.velocity.x, vx);
  in.Write(body.velocity.y, vy);
  in.Write(body.velocity.z, vz);
}

HWY_INLINE void PickBodies(const Block& block, Part in, Bodies& bodies, NextOutput<0>& upcoming) {
  for (int i = 0; i < obs::kMeteors; ++i) {
    const Ints keys = in(bodies.keys[i]);
    const Ints index = keys & All(obs::kKeyIndexMask);
    const int first =
        hn::ReduceMin(kInt, hn::IfThenElse(keys < All(kAbsentKey), index, All(kMaxMeteors)));
    Pick(block.meteors, first, hn::ReduceMax(kInt, index) + 1, in, keys, bodies.motion[i]);
    upcoming.More();
  }
  for (int i = obs::kMeteors; i < obs::kBodies; ++i) {
    Pick(block.cars, int{in.players == 1}, kMaxCars, in, in(bodies.keys[i]), bodies.motion[i]);
  }
}

HWY_INLINE void DescribeBodies(const Block& block, int player, Part in, Bodies& bodies,
                               const Outputs& out) {
  const CarRow& own = block.cars[player];
  Floats features[obs::kBodyFeatureCount][obs::kBodies];
  Floats frames[obs::kBodies];
  const auto put = [&](obs::Body feature, int body, Floats value) HWY_ATTR {
    const Floats encoded = Limit(value * All(1 / obs::kBody[feature].unit), obs::kClip);
    features[feature][body] =
        hn::IfThenElseZero(Where(in(bodies.keys[body]) < All(kAbsentKey)), encoded);
  };
  for (int i = 0; i < obs::kBodies; ++i) {
    const MeteorRow& body = bodies.motion[i];
    const Floats x = in(body.position.x) - in(own.position.x);
    const Floats z = in(body.position.z) - in(own.position.z);
    const Floats vz = in(body.velocity.z) - in(own.velocity.z);
    put(obs::kBodyX, i, x);
    put(obs::kBodyY, i, in(body.position.y) - in(own.position.y));
    put(obs::kBodyZ, i, z);
    put(obs::kBodyVz, i, vz);
    const Ints keys = in(bodies.keys[i]);
    const Mask closing = hn::And(Where(keys < All(kAbsentKey)), z * vz < All(0.0f));
    frames[i] = hn::IfThenElseZero(closing, hn::Min(hn::Abs(z / vz), All(obs::kMaxPassFrames)));
    features[obs::kImminence][i] = hn::IfThenElseZero(
        closing, All(obs::kImminenceFrames) / (All(obs::kImminenceFrames) + frames[i]));
    if (i >= obs::kMeteors && in.players > 1) {
      const Mask level = Every(Where(keys < All(kAbsentKey)),
                               Where((keys & All(obs::kKeyIndexMask)) < All(in.players)),
                               hn::Abs(z) < All(obs::kLevel));
      frames[i] = hn::IfThenZeroElse(level, frames[i]);
      features[obs::kImminence][i] = hn::IfThenElse(level, All(1.0f), features[obs::kImminence][i]);
    }
    put(obs::kPassX, i, x + (in(body.velocity.x) - in(own.velocity.x)) * frames[i]);
    in.Write(bodies.threat_x[i], x + in(body.velocity.x) * frames[i]);
  }
  for (int i = 0; i < obs::kBodies; ++i) {
    const bool meteor = i < obs::kMeteors;
    const Floats pass_y = HeightAfter(
        frames[i], in(bodies.motion[i].position.y), in(bodies.motion[i].velocity.y),
        All(meteor ? kMeteorRadius : 0), All(meteor ? kMeteorBounce : 0), All(kGravity));
    put(obs::kPassY, i, pass_y);
    const Floats safe_y = All((meteor ? kMeteorReach : kCarReach) + obs::kThreatHeadroom);
    const Floats too_low = hn::Min(hn::Max(safe_y - pass_y, All(0.0f)), All(obs::kMaxThreat));
    in.Write(bodies.threat_per_blocked_fm[i],
             features[obs::kImminence][i] * too_low * All(1 / obs::kLaneWidth));
  }
  for (int feature = 0; feature < obs::kBodyFeatureCount; ++feature) {
    for (int i = 0; i < obs::kBodies; i += 4) {
      WriteFour(&features[feature][i], out, obs::BodyIndex(static_cast<obs::Body>(feature), i));
    }
  }
}

// Writes one game's threats. Here vectors run across the threatened lanes.
HWY_INLINE void MapThreats(const Bodies& bodies, ptrdiff_t game, float* out) {
  for (int lane = 0; lane < obs::kThreatLanes; lane += kLanes) {
    const Floats offset =
        All(obs::kThreat.Offset(lane)) + hn::Iota(kFloat, 0) * All(obs::kLaneWidth);
    Floats threat = All(0.0f);
    for (int body = 0; body < obs::kBodies; ++body) {
      const float reach = body < obs::kMeteors ? kMeteorReach : kCarReach;
      const Floats blocked =
          All(reach + obs::kLaneWidth / 2) - hn::Abs(All(bodies.threat_x[body][game]) - offset);
      threat = hn::Max(threat, hn::Min(blocked, All(obs::kLaneWidth)) *
                                   All(bodies.threat_per_blocked_fm[body][game]));
    }
    // The sum turns a -0 into 0.
    hn::StoreU(threat + All(0.0f), kFloat, out + obs::kThreatsStart + lane);
  }
}

template <int kVersion>
[[gnu::flatten]] HWY_NOINLINE void ObserveBlock(const Block& block, auto players, int player,
                                                LaneSet lanes, const Row<float*>& rows) {
  if (players == 1) player = kPlayer;  // The compiler can then treat it as a constant.
  alignas(kCacheLine) float unwanted[obs::kSize];
  for (Part in = {0, players}; in.at < kBlockGames; in.at += kLanes) {
    const LaneSet wanted = lanes & in.Lanes(Has(in(block.cached.present), player));
    ForEach(lanes & in.lanes() & ~wanted, [&](int lane) HWY_ATTR {
      std::copy_n(obs::kOut.begin(), obs::Size(kVersion), rows[lane]);
    });
    if (wanted == 0) continue;
    Outputs out;
    for (int i = 0; i < kLanes; ++i) {
      out[i] = (wanted >> (in.at + i) & 1) != 0 ? rows[in.at + i] : unwanted;
    }
    alignas(kCacheLine) Row<int32_t> under_player;
    in.Write(under_player, in(block.origin_slab) + SlabsAt(in(block.cars[player].position.z)));
    ObservedSlabs slabs[kLanes];
    ForEach(wanted, [&](int lane) HWY_ATTR {
      slabs[lane - in.at].Copy(block.road[lane], under_player[lane], block.window_start[lane]);
    });
    NextOutput<kVersion> upcoming(rows[std::countr_zero(lanes & in.lanes())], players, player);
    const auto finish = [&](const auto& write_lanes) HWY_ATTR {
      ForEach(wanted, [&](int lane) HWY_ATTR {
        upcoming.More();
        slabs[lane - in.at].WriteConditions(rows[lane]);
        write_lanes(lane);
      });
    };
    if constexpr (kVersion == 0) {
      Bodies bodies;
      FindNearest(block, player, in, in.MaskOf(wanted), bodies);
      PickBodies(block, in, bodies, upcoming);
      ObserveOwn(block, player, in, out);
      DescribeBodies(block, player, in, bodies, out);
      finish([&](int lane) HWY_ATTR { MapThreats(bodies, lane, rows[lane]); });
    } else if constexpr (kVersion == obs::kWithoutBodies) {
      ObserveOwn(block, player, in, out);
      finish([](int /*lane*/) {});
    } else {
      Threats threats;
      threats.Find(block, player, in, in.MaskOf(wanted), [&]() HWY_ATTR { upcoming.More(); });
      ObserveOwn(block, player, in, out);
      threats.Draw();
      finish([&](int lane) HWY_ATTR { threats.Write(lane - in.at, rows[lane]); });
    }
  }
}

inline void Observe(const Block& block, int player, LaneSet lanes, const Row<float*>& rows,
                    int version) {
  if (version == obs::kWithoutBodies) {
    return ObserveBlock<obs::kWithoutBodies>(block, block.players, player, lanes, rows);
  }
  WithPlayers(block, [&](auto players) HWY_ATTR {
    version == 0 ? ObserveBlock<0>(block, players, player, lanes, rows)
                 : ObserveBlock<1>(block, players, player, lanes, rows);
  });
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_OBSERVE_INL_H_
