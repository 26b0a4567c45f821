// A frame of a block of games: the SIMD twin of reference::PlayFrame. Vector code does what happens
// on every frame and detects the rare events, which the shared scalar code then resolves.

#if defined(XWORLD_ENV_SIMD_FRAME_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_FRAME_INL_H_
#undef XWORLD_ENV_SIMD_FRAME_INL_H_
#else
#define XWORLD_ENV_SIMD_FRAME_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "env/simd/cars-inl.h"
#include "env/simd/meteors-inl.h"
#include "env/simd/road-inl.h"
#include "env/simd/saved_lanes-inl.h"
#include "env/simd/terms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_INLINE void ResolveSuspects(Block& block, Work& work) {
  work.pushed_leaders = 0;
  ForEach(work.cars_may_touch | work.meteors_may_touch, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    const int leader = work.leader[lane];
    const float leader_z = game.cars.position.z[leader];
    using Starts = Column<float, Vec3Row>;
    const FrameStart<Starts, Starts> start = {Columns<Vec3Row>(work.car_starts[0], lane),
                                              Columns<Vec3Row>(work.meteor_starts[0], lane)};
    ResolveContacts(
        game, start,
        {(work.cars_may_touch >> lane & 1) != 0, MeteorsIn(work.suspect_meteors[lane], game)});
    work.may_lose_rivals |= 1U << lane;
    if (game.cars.position.z[leader] == leader_z) return;
    // The horizon has moved.
    work.pushed_leaders |= 1U << lane;
    for (int m = 0; m < game.meteor_count; ++m) ParkIfLost(game, leader, m);
  });
}

HWY_INLINE void UpdateScores(Block& block, Part in, const Work& work, int p) {
  // A car that has been removed reaches nothing.
  alignas(kCacheLine) Row<float> present_z;
  const float* all_z = block.cars[p].position.z;
  if (in.players > 1) {
    in.Write(present_z,
             hn::IfThenElse(Has(work.present, p), in(block.cars[p].position.z), All(-1e30f)));
    all_z = present_z;
  }
  double* scores = block.player(p).score;
  const hn::CappedTag<double, kLanes> doubles;
  LaneSet stale = 0;
  for (ptrdiff_t at = in.at; at < in.at + kLanes; at += hn::MaxLanes(doubles)) {
    const auto origin = hn::PromoteTo(
        doubles, hn::LoadU(hn::Rebind<int32_t, decltype(doubles)>(), block.origin_slab + at));
    const auto z =
        hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, decltype(doubles)>(), all_z + at));
    const auto reached = origin * hn::Set(doubles, kSlabLength) + z;
    auto score = hn::LoadU(doubles, scores + at);
    score = hn::IfThenElse(score < reached, reached, score);
    Fence();
    hn::StoreU(score, doubles, scores + at);
    stale |= hn::BitsFromMask(doubles, score >= hn::LoadU(doubles, block.cached.until_score + at))
             << at;
  }
  ForEach(stale & work.playing, [&](int lane) HWY_ATTR { block.Refresh(lane); });
}

// Returns the games in which a player has ended.
HWY_INLINE LaneSet EndFrame(Block& block, Part in, Work& work) {
  const Ints frame = in(block.frame);
  const LaneSet spawning = in.Lanes(Where(frame == in(block.next_spawn_frame)));
  Mask due = hn::Or(hn::Abs(work.leader_z) >= All(kOriginLeash),
                    Where(frame >= in(block.cached.max_frames)));
  for (int p = 0; p < in.players; ++p) {
    const Mask sunk = in(block.cars[p].position.y) < All(-kSlabThickness);
    due = hn::Or(due, in.players == 1 ? sunk : hn::And(sunk, Has(work.present, p)));
  }
  const LaneSet unusual = in.Lanes(due) | work.pushed_leaders;
  ForEach(spawning & work.playing, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    SpawnMeteor(game, work.leader[lane]);
  });
  LaneSet ended = 0;
  ForEach(unusual & work.playing, [&](int lane) HWY_ATTR {
    Lane game = block[lane];
    const Column<float, Vec3Row> y_before = {&work.car_starts[0].y[lane]};
    ended |= LaneSet{CloseFrame(game, work.leader[lane], y_before)} << lane;
  });
  return ended;
}

// Returns the games that the frame has ended.
HWY_INLINE LaneSet PlayFrame(Block& block, Part in, Work& work, TermRows* counted) {
  in.Write(block.frame, in(block.frame) + hn::Min(work.present, All(1)));
  TurnCars(block, in, work);
  for (int p = 0; p < in.players; ++p) {
    BlowWind(block, in, p);
    DriveCar(block, in, work, p, RunBoost(block, in, work, p));
  }
  FindLeaders(block, in, work);
  MoveRoads(block, in, work);
  for (int i = in.players; i < work.most_cars; ++i) DriveCar(block, in, work, i, All(0.0f));
  const CarryingSlabs road(block, in, work);
  SettleCars(block, in, work, road);
  SuspectCars(in, work);
  MoveMeteors(block, in, work, road);
  ResolveSuspects(block, work);
  ParkLostMeteors(block, work);
  ReappearLostRivals(block, work);
  for (int p = 0; p < in.players; ++p) UpdateScores(block, in, work, p);
  if (HWY_UNLIKELY(counted != nullptr)) CountTerms(block, in, work, counted);
  CloseSomeGaps(block, in, work);
  DamageSlabs(block, work);
  return EndFrame(block, in, work);
}

HWY_INLINE Ints LoadControls(const Row<Controls>& controls, Part in) {
  static_assert(sizeof(Controls) == sizeof(int32_t));
  return hn::BitCast(kInt, hn::LoadU(hn::Repartition<int8_t, IntTag>(), &controls[in.at].steer));
}

HWY_INLINE void TakeControls(const Block& block, Ints all, Part in, Work& work, int p) {
  const auto share = [](Ints in_top_byte) HWY_ATTR {
    return hn::ConvertTo(kFloat, hn::ShiftRight<24>(in_top_byte)) / All(float{Controls::kFull});
  };
  work.steers[p] = share(hn::ShiftLeft<24 - 8 * offsetof(Controls, steer)>(all));
  const Floats pedal = share(hn::ShiftLeft<24 - 8 * offsetof(Controls, pedal)>(all));
  const Floats throttle = hn::IfThenElseZero(pedal > All(0.0f), pedal);
  work.throttle[p] = All(kThrottle) * in(block.cached.power) * throttle;
  work.braking[p] = All(kBrake) * (throttle - pedal);
  work.jumps[p] = Where(hn::TestBit(all, All(1 << 8 * offsetof(Controls, jump))));
  work.boosts[p] = Where(hn::TestBit(all, All(1 << 8 * offsetof(Controls, boost))));
}

// The twin of Delay().
HWY_INLINE Ints DelayControls(Block& block, Ints given, Part in, const Work& work, int p) {
  PlayerRow& player = block.player(p);
  const Ints delay = hn::IfThenElseZero(work.present > All(0), in(block.cached.action_delay));
  const int longest = hn::ReduceMax(kInt, delay);
  const Ints entry = longest > 1 ? hn::Mod(in(block.frame), hn::Max(delay, All(1))) : All(0);
  Ints holding = given;
  for (int i = 0; i < longest; ++i) {
    const auto due = hn::And(entry == All(i), delay > All(0));
    const Ints pending = LoadControls(player.pending[i], in);
    holding = hn::IfThenElse(due, pending, holding);
    Fence();
    const hn::Repartition<int8_t, IntTag> bytes;
    hn::StoreU(hn::BitCast(bytes, hn::IfThenElse(due, given, pending)), bytes,
               &player.pending[i][in.at].steer);
  }
  return holding;
}

// The other lanes go on computing, but nothing happens in them.
HWY_INLINE void ChooseLanes(const Block& block, Part in, LaneSet playing, Work& work) {
  work.playing = playing;
  work.present = hn::IfThenElseZero(ForInts(in.MaskOf(playing)), in(block.cached.present));
  const CarSet fullest = hn::ReduceMax(kInt, work.present);
  work.most_cars = std::max<int>(std::bit_width(fullest), in.players);
  for (int i = work.most_cars; i < kMaxCars; ++i) work.spots[i] = NoSpots(i);
}

// Takes the games in which a player has just ended, and returns those that have ended too.
HWY_INLINE LaneSet TakeOut(Block& block, Part in, LaneSet games, Work& work) {
  LaneSet ended = 0;
  ForEach(games, [&](int lane) HWY_ATTR {
    const Lane game = block[lane];
    block.cached.present[lane] = static_cast<int32_t>(game.Present());
    ended |= LaneSet{game.Ended()} << lane;
  });
  ChooseLanes(block, in, work.playing & ~ended, work);
  return ended;
}

// Spreads the fetching of `upcoming` over a step. It will have about as many meteors as `block`.
HWY_INLINE Prefetcher PlanPrefetching(const Block& block, int frames, const Block& upcoming) {
  const int rows = std::min(std::ranges::max(block.meteor_count) + 1, kMaxMeteors);
  __builtin_prefetch(upcoming.first_player.pending, 0, 2);
  const auto* first = reinterpret_cast<const char*>(upcoming.first_player.record);
  const auto* last = reinterpret_cast<const char*>(upcoming.meteors + rows);
  const int calls = frames * (kBlockGames / kLanes) * (kMaxCars + rows / 2);
  return {.at = first,
          .stride = std::min<ptrdiff_t>(static_cast<int>(last - first) / std::max(calls, 1),
                                        Prefetcher::kMostLines * kCacheLine)};
}

[[gnu::flatten]] HWY_NOINLINE void PlayBlock(Block& block, auto players, const Orders& orders,
                                             int frames, const Block& upcoming) {
  Work work;
  work.upcoming = PlanPrefetching(block, frames, upcoming);
  SavedLanes saved;
  for (Part in = {0, players}; in.at < kBlockGames; in.at += kLanes) {
    if ((orders.playing & in.lanes()) == 0) continue;
    const auto given = [&](int p) HWY_ATTR { return LoadControls(orders.controls[p], in); };
    for (int p = 0; p < in.players; ++p) TakeControls(block, given(p), in, work, p);
    ChooseLanes(block, in, orders.playing & in.lanes(), work);
    LaneSet leaving = orders.waiting & in.lanes();
    LaneSet left = 0;
    for (int frame = 0; frame < frames && work.playing != 0; ++frame) {
      if (HWY_UNLIKELY(leaving != 0)) {
        left == 0 ? CopyGames<false>(block, in, leaving, block, saved)
                  : CopyGames<true>(block, in, leaving, block, saved);
        left |= leaving;
      }
      for (int p = 0; (block.cached.delayed & work.playing) != 0 && p < in.players; ++p) {
        TakeControls(block, DelayControls(block, given(p), in, work, p), in, work, p);
      }
      leaving = PlayFrame(block, in, work, orders.counted);
      if (HWY_UNLIKELY(leaving != 0)) leaving = TakeOut(block, in, leaving, work);
    }
    if (HWY_UNLIKELY(left != 0)) CopyGames<true>(block, in, left, saved, block);
  }
}

inline void Play(Block& block, const Orders& orders, int frames, const Block& upcoming) {
  WithPlayers(block,
              [&](auto players) HWY_ATTR { PlayBlock(block, players, orders, frames, upcoming); });
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_FRAME_INL_H_
