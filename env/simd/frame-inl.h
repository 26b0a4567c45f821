// A frame of a block of games: the SIMD twin of reference::PlayFrame. Vector code does what happens
// on every frame and detects the rare events, which the shared scalar code then resolves.

#if defined(XWORLD_ENV_SIMD_FRAME_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_FRAME_INL_H_
#undef XWORLD_ENV_SIMD_FRAME_INL_H_
#else
#define XWORLD_ENV_SIMD_FRAME_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "env/simd/cars-inl.h"
#include "env/simd/meteors-inl.h"
#include "env/simd/road-inl.h"
#include "env/simd/sideline-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_INLINE void ResolveSuspects(Block& block, Work& work) {
  ForEach(work.cars_may_touch | work.meteors_may_touch, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    const float player_z = game.PlayerZ();
    using Starts = Column<float, Vec3Row>;
    const FrameStart<Starts, Starts> start = {Columns<Vec3Row>(work.car_starts[0], lane),
                                              Columns<Vec3Row>(work.meteor_starts[0], lane)};
    ResolveContacts(
        game, start,
        {(work.cars_may_touch >> lane & 1) != 0, MeteorsIn(work.suspect_meteors[lane], game)});
    work.may_lose_rivals |= 1U << lane;
    if (game.PlayerZ() == player_z) return;
    for (int m = 0; m < game.meteor_count; ++m) ParkIfLost(game, m);  // The horizon has moved.
  });
}

HWY_INLINE void UpdateScores(Block& block, Part in, const Work& work) {
  const hn::CappedTag<double, kLanes> doubles;
  LaneSet stale = 0;
  for (ptrdiff_t at = in.at; at < in.at + kLanes; at += hn::MaxLanes(doubles)) {
    const auto origin = hn::PromoteTo(
        doubles, hn::LoadU(hn::Rebind<int32_t, decltype(doubles)>(), block.origin_slab + at));
    const auto z = hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, decltype(doubles)>(),
                                                    block.cars[kPlayer].position.z + at));
    const auto reached = origin * hn::Set(doubles, kSlabLength) + z;
    auto score = hn::LoadU(doubles, block.score + at);
    score = hn::IfThenElse(score < reached, reached, score);
    Fence();
    hn::StoreU(score, doubles, block.score + at);
    stale |= hn::BitsFromMask(doubles, score >= hn::LoadU(doubles, block.cached.until_score + at))
             << at;
  }
  ForEach(stale & work.playing, [&](int lane) HWY_ATTR { block.Refresh(lane); });
}

// Returns the games that have ended.
HWY_INLINE LaneSet EndFrame(Block& block, Part in, const Work& work) {
  const Vec3Row& player = block.cars[kPlayer].position;
  const Ints frame = in(block.frame);
  const LaneSet spawning = in.Lanes(Where(frame == in(block.next_spawn_frame)));
  const LaneSet unusual = in.Lanes(hn::Or(
      hn::Or(in(player.y) < All(-kSlabThickness), hn::Abs(in(player.z)) >= All(kOriginLeash)),
      Where(frame >= in(block.cached.max_frames))));
  ForEach(spawning & work.playing, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    SpawnMeteor(game);
  });
  LaneSet ended = 0;
  ForEach(unusual & work.playing, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    JudgeEnding(game, work.car_starts[kPlayer].y[lane]);
    FollowWithOrigin(game);
    ended |= LaneSet{game.Ended()} << lane;
  });
  return ended;
}

// Returns the games that have ended.
HWY_INLINE LaneSet PlayFrame(Block& block, Part in, Work& work) {
  in.Write(block.frame, in(block.frame) + hn::Min(work.cars, All(1)));
  RunBoost(block, in, work);
  TurnCars(block, in, work);
  BlowWind(block, in);
  DriveCar(block, in, work, kPlayer, work.boost_thrust);
  MoveRoads(block, in, work);
  for (int i = 1; i < work.most_cars; ++i) DriveCar(block, in, work, i, All(0.0f));
  const Carriers road(block, in, work);
  SettleCars(block, in, work, road);
  SuspectCars(in, work);
  MoveMeteors(block, in, work, road);
  ResolveSuspects(block, work);
  ParkLostMeteors(block, work);
  ReappearLostRivals(block, work);
  UpdateScores(block, in, work);
  CloseSomeGaps(block, in, work);
  DamageSlabs(block, work);
  return EndFrame(block, in, work);
}

HWY_INLINE Ints LoadControls(const Row<Controls>& controls, Part in) {
  static_assert(sizeof(Controls) == sizeof(int32_t));
  return hn::BitCast(kInt, hn::LoadU(hn::Repartition<int8_t, IntTag>(), &controls[in.at].steer));
}

HWY_INLINE void TakeControls(const Block& block, Ints all, Part in, Work& work) {
  const auto share = [](Ints in_top_byte) HWY_ATTR {
    return hn::ConvertTo(kFloat, hn::ShiftRight<24>(in_top_byte)) / All(float{Controls::kFull});
  };
  work.steer = share(hn::ShiftLeft<24 - 8 * offsetof(Controls, steer)>(all));
  const Floats pedal = share(hn::ShiftLeft<24 - 8 * offsetof(Controls, pedal)>(all));
  const Floats throttle = hn::IfThenElseZero(pedal > All(0.0f), pedal);
  work.throttle[kPlayer] = All(kThrottle) * in(block.cached.power) * throttle;
  work.braking[kPlayer] = All(kBrake) * (throttle - pedal);
  work.jumps = Where(hn::TestBit(all, All(1 << 8 * offsetof(Controls, jump))));
  work.boosts = Where(hn::TestBit(all, All(1 << 8 * offsetof(Controls, boost))));
}

// The twin of Delay().
HWY_INLINE Ints DelayControls(Block& block, Ints given, Part in, const Work& work) {
  const Ints delay = hn::IfThenElseZero(work.cars > All(0), in(block.cached.action_delay));
  const int longest = hn::ReduceMax(kInt, delay);
  const Ints entry = longest > 1 ? hn::Mod(in(block.frame), hn::Max(delay, All(1))) : All(0);
  Ints holding = given;
  for (int i = 0; i < longest; ++i) {
    const auto due = hn::And(entry == All(i), delay > All(0));
    const Ints pending = LoadControls(block.pending[i], in);
    holding = hn::IfThenElse(due, pending, holding);
    Fence();
    const hn::Repartition<int8_t, IntTag> bytes;
    hn::StoreU(hn::BitCast(bytes, hn::IfThenElse(due, given, pending)), bytes,
               &block.pending[i][in.at].steer);
  }
  return holding;
}

// The other lanes go on computing, but nothing happens in them.
HWY_INLINE void ChooseLanes(const Block& block, Part in, LaneSet playing, Work& work) {
  work.playing = playing;
  work.cars = hn::IfThenElseZero(ForInts(in.MaskOf(playing)), in(block.cached.cars));
  work.most_cars = hn::ReduceMax(kInt, work.cars);
  for (int i = work.most_cars; i < kMaxCars; ++i) work.spots[i] = NoSpots(i);
}

// Spreads the fetching of `upcoming` over a step. It will have about as many meteors as `block`.
HWY_INLINE Fetcher PlanFetching(const Block& block, int frames, const Block& upcoming) {
  const int rows = std::min(std::ranges::max(block.meteor_count) + 1, kMaxMeteors);
  __builtin_prefetch(upcoming.pending, 0, 2);
  const auto* first = reinterpret_cast<const char*>(upcoming.notes);
  const auto* last = reinterpret_cast<const char*>(upcoming.meteors + rows);
  const int calls = frames * (kBlockGames / kLanes) * (kMaxCars + rows / 2);
  return {.at = first,
          .stride = std::min<ptrdiff_t>(static_cast<int>(last - first) / std::max(calls, 1),
                                        Fetcher::kLinesInHaste * kCacheLine)};
}

[[gnu::flatten]] inline void Play(Block& block, const Orders& orders, int frames,
                                  const Block& upcoming) {
  Work work;
  work.upcoming = PlanFetching(block, frames, upcoming);
  Sideline sideline;
  for (Part in = {0}; in.at < kBlockGames; in.at += kLanes) {
    if ((orders.playing & in.lanes()) == 0) continue;
    const Ints given = LoadControls(orders.controls, in);
    TakeControls(block, given, in, work);
    ChooseLanes(block, in, orders.playing & in.lanes(), work);
    LaneSet leaving = orders.waiting & in.lanes();
    LaneSet left = 0;
    for (int frame = 0; frame < frames && work.playing != 0; ++frame) {
      if (HWY_UNLIKELY(leaving != 0)) {
        left == 0 ? CopyGames<false>(block, in, leaving, block, sideline)
                  : CopyGames<true>(block, in, leaving, block, sideline);
        left |= leaving;
      }
      if ((block.cached.delayed & work.playing) != 0) {
        TakeControls(block, DelayControls(block, given, in, work), in, work);
      }
      leaving = PlayFrame(block, in, work);
      if (HWY_UNLIKELY(leaving != 0)) ChooseLanes(block, in, work.playing & ~leaving, work);
    }
    if (HWY_UNLIKELY(left != 0)) CopyGames<true>(block, in, left, sideline, block);
  }
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_FRAME_INL_H_
