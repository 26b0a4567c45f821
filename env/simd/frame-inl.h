// A frame of a tile of games: the SIMD twin of reference::PlayFrame. Vector code does what happens
// on every frame and detects the rare events, which the shared scalar code then resolves.

#if defined(XWORLD_ENV_SIMD_FRAME_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_FRAME_INL_H_
#undef XWORLD_ENV_SIMD_FRAME_INL_H_
#else
#define XWORLD_ENV_SIMD_FRAME_INL_H_
#endif

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "env/simd/cars-inl.h"
#include "env/simd/meteors-inl.h"
#include "env/simd/stages-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_INLINE int TakeFirst(GameSet& games) {
  const int first = std::countr_zero(games);
  games &= games - 1;
  return first;
}

HWY_INLINE void BeginFrame(Work& work) {
  Game& game = *work.game;
  ++game.frame;
  work.lateral_kept = LateralKept(game);
  work.boost_thrust = RunBoost(game, work.player_boosts);
}

// MoveWindow() without its branches, for the usual move of at most one slab. The caller then has
// the road forget the slab before the window.
HWY_INLINE void SlideWindow(Game& game) {
  const int32_t start =
      game.origin_slab - SlabUnder(kSlabLength / 2 - game.PlayerZ()) - kWindowSlabs / 2;
  if (HWY_UNLIKELY(static_cast<uint32_t>(start - game.window_start) > 1)) MoveWindow(game);
  game.window_start = start;
}

// Returns whether two cars may touch.
HWY_INLINE bool Survey(Work& work) {
  AgeSlabs(work);
  return CarsMayTouch(work);
}

template <int kLines>
HWY_INLINE void MoveCars(Tile& tile) {
  const std::span games(tile.work, tile.count);
  RunStage<BeginFrame, kLines>(tile);
  RunStage<TurnCars, kLines>(tile);
  RunStage<FaceCars, kLines>(tile);
  RunStage<DriveCars, kLines>(tile);
  for (Work& work : games) SlideWindow(*work.game);
  for (Work& work : games) work.game->road.Forget(work.game->window_start - 1);
  tile.cars_may_touch = RunStage<Survey, kLines>(tile);
  GameSet unsteady = RunStage<CarryCars, kLines>(tile);
  GameSet lost = RunStage<LocateCars, 0>(tile);
  while (unsteady != 0) {
    const int i = TakeFirst(unsteady);
    lost |= GameSet{SettleCars(tile.work[i])} << i;
  }
  tile.lost_rivals = lost;
}

// Contacts, removals and reappearances.
HWY_INLINE void ResolveEvents(Tile& tile) {
  const GameSet suspects = tile.cars_may_touch | tile.meteors_may_touch;
  for (GameSet rest = suspects; rest != 0;) {
    const int i = TakeFirst(rest);
    const Work& work = tile.work[i];
    ResolveContacts(*work.game, work.start,
                    {(tile.cars_may_touch >> i & 1) != 0, work.suspect_meteors});
  }
  // A push may have changed what is lost.
  for (GameSet rest = tile.lost_meteors | suspects; rest != 0;) {
    CompactMeteors(*tile.work[TakeFirst(rest)].game);
  }
  for (GameSet rest = tile.lost_rivals | suspects; rest != 0;) {
    ReappearLostRivals(*tile.work[TakeFirst(rest)].game);
  }
}

// Score, spawn and ending. Games that end leave the tile.
HWY_INLINE void EndFrame(Tile& tile) {
  GameSet spawning = 0;
  GameSet unusual = 0;
  for (int i = 0; i < tile.count; ++i) {
    Game& game = *tile.work[i].game;
    UpdateScore(game);
    spawning |= GameSet{game.frame == game.next_spawn_frame} << i;
    unusual |= (GameSet{game.cars.position.y[kPlayer] < -kSlabThickness} |
                GameSet{game.frame >= game.settings.max_frames} |
                GameSet{std::abs(game.PlayerZ()) >= kOriginLeash})
               << i;
  }
  while (spawning != 0) SpawnMeteor(*tile.work[TakeFirst(spawning)].game);
  // From the last game down, so that filling a gap moves none that is still to come.
  while (unusual != 0) {
    const int i = std::bit_width(unusual) - 1;
    unusual ^= GameSet{1} << i;
    Work& work = tile.work[i];
    JudgeEnding(*work.game, work.start.cars.y[kPlayer]);
    FollowWithOrigin(*work.game);
    if (work.game->Ended()) {
      work = tile.work[--tile.count];
      tile.games[i] = work.game;
    }
  }
}

inline void Play(std::span<const Turn> turns, int frames) {
  Tile tile;
  tile.count = 0;
  tile.lines_fetched = 0;
  for (const Turn& turn : turns) {
    tile.games[tile.count] = turn.game;
    Work& work = tile.work[tile.count++];
    work.cars = (1U << turn.game->CarCount()) - 1;
    work.damage_per_impact = DamagePerImpact(*turn.game);
    work.game = turn.game;
    FetchOtherLines(*turn.game);
    work.player_steer = turn.controls.Steer();
    work.player_pedal = turn.controls.Pedal();
    work.player_jumps = turn.controls.jump;
    work.player_boosts = turn.controls.boost;
  }
  for (int frame = 0; frame < frames && tile.count > 0; ++frame) {
    frames >= 4 ? MoveCars<1>(tile) : MoveCars<2>(tile);
    MoveMeteors(tile);
    BounceMeteors(tile);
    DamageSlabs(tile);
    SuspectMeteors(tile);
    ResolveEvents(tile);
    EndFrame(tile);
  }
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_FRAME_INL_H_
