// The rules that happen to one body at a time. The reference and the SIMD engine both call them.

#ifndef XWORLD_ENV_EVENTS_H_
#define XWORLD_ENV_EVENTS_H_

#include <algorithm>
#include <cstdint>

#include "env/game.h"

namespace xworld {

// The origin moves when the player is this far from it, in fm.
inline constexpr float kOriginLeash = 256;

void StartGame(Game& game, const Settings& settings, uint64_t seed);

// Gives the game other randomness from now on.
void Reseed(Game& game, uint64_t seed);

// Fires the boost if it is held and ready, and returns this frame's thrust.
inline float RunBoost(Game& game, bool held) {
  const int32_t fired = static_cast<int32_t>(held) & static_cast<int32_t>(game.boost_cooldown == 0);
  const int32_t cooldown = game.boost_cooldown + fired * kBoostPeriod;
  game.boost_cooldown = std::max(cooldown - 1, 0);
  // The thrust fades to exactly nothing, and stays there.
  static_assert(kBoostFade * kBoostFrames == 1);
  const int32_t elapsed = std::min(kBoostPeriod - cooldown, kBoostFrames);
  return kBoostThrust * (1 - kBoostFade * static_cast<float>(elapsed));
}

inline float LateralKept(const Game& game) {
  constexpr float kKept[] = {kLateralKeptDry, kLateralKeptWet};
  return kKept[static_cast<int>(game.Raining())];
}

inline float DamagePerImpact(const Game& game) {
  return game.settings.extra ? kExtraDamageFactor * kDamagePerImpact : kDamagePerImpact;
}

inline void MoveWindow(Game& game) {
  const int32_t start = game.origin_slab + WindowStart(game.PlayerZ());
  game.road.MoveWindow(game.window_start, start);
  game.window_start = start;
}

inline void UpdateScore(Game& game) {
  game.score = std::max(game.score, game.OriginZ() + game.PlayerZ());
}

// Removes the meteors that are in the sea or beyond the horizon behind.
void RemoveLostMeteors(Game& game);

// Brings back the rivals that are in the sea or beyond either horizon.
void ReappearLostRivals(Game& game);

// Adds a meteor, and fixes the wait for the next.
void SpawnMeteor(Game& game);

// Ends the episode if this frame did. `player_y_before` is from the frame's start.
void JudgeEnding(Game& game, float player_y_before);

// Moves the origin to the player if it has got too far away.
void FollowWithOrigin(Game& game);

}  // namespace xworld

#endif  // XWORLD_ENV_EVENTS_H_
