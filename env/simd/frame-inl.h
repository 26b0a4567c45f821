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

// MoveWindow() without its branches, for the usual move of at most one slab.
HWY_INLINE void SlideWindow(Game& game) {
  const int32_t start = game.origin_slab + WindowStart(game.PlayerZ());
  if (HWY_UNLIKELY(static_cast<uint32_t>(start - game.window_start) > 1)) return MoveWindow(game);
  game.road.Forget(start - 1);
  game.window_start = start;
}

HWY_INLINE void MoveBodies(Tile& tile) {
  const std::span<Work> games(tile.work, tile.count);
  for (Work& work : games) BeginFrame(work);
  for (Work& work : games) TurnCars(work);
  for (Work& work : games) FaceCars(work);
  for (Work& work : games) DriveCars(work);
  for (Work& work : games) SlideWindow(*work.game);
  GameSet cars_may_touch = 0;
  GameSet lost_rivals = 0;
  for (int i = 0; i < tile.count; ++i) {
    AgeSlabs(games[i]);
    cars_may_touch |= GameSet{CarsMayTouch(games[i])} << i;
  }
  for (int i = 0; i < tile.count; ++i) lost_rivals |= GameSet{SettleCars(games[i])} << i;
  tile.cars_may_touch = cars_may_touch;
  tile.lost_rivals = lost_rivals;

  tile.landed.count = tile.low.count = 0;
  tile.lost_meteors = tile.meteors_may_touch = 0;
  for (int i = 0; i < tile.count; ++i) MoveMeteors(tile, i);
  DamageSlabs(tile);
  SuspectMeteors(tile);
}

// Contacts, removals and reappearances.
HWY_INLINE void ResolveEvents(Tile& tile) {
  for (GameSet rest = tile.cars_may_touch | tile.meteors_may_touch; rest != 0;) {
    const int i = TakeFirst(rest);
    const Work& work = tile.work[i];
    Game& game = *work.game;
    const float player_z = game.PlayerZ();
    ResolveContacts(game, work.start, {(tile.cars_may_touch >> i & 1) != 0, work.suspect_meteors});
    // A push may have changed what is lost.
    tile.lost_rivals |= GameSet{1} << i;
    if (game.PlayerZ() != player_z) {
      RemoveLostMeteors(game);
      tile.lost_meteors &= ~(GameSet{1} << i);
    }
  }
  for (GameSet rest = tile.lost_meteors; rest != 0;) {
    const Work& work = tile.work[TakeFirst(rest)];
    RemoveMeteors(*work.game, work.lost_meteors);
  }
  for (GameSet rest = tile.lost_rivals; rest != 0;) {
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
    if (work.game->Ended()) work = tile.work[--tile.count];
  }
}

inline void Play(std::span<const Turn> turns, int frames) {
  Tile tile;
  tile.count = 0;
  for (const Turn& turn : turns) {
    Work& work = tile.work[tile.count++];
    work.game = turn.game;
    work.player_steer = turn.controls.Steer();
    work.player_pedal = turn.controls.Pedal();
    work.player_jumps = turn.controls.jump;
    work.player_boosts = turn.controls.boost;
  }
  for (int frame = 0; frame < frames && tile.count > 0; ++frame) {
    MoveBodies(tile);
    ResolveEvents(tile);
    EndFrame(tile);
  }
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_FRAME_INL_H_
