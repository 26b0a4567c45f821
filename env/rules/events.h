// The rules that happen to one body at a time. The reference and the SIMD engine both call them.

#ifndef XWORLD_ENV_RULES_EVENTS_H_
#define XWORLD_ENV_RULES_EVENTS_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "env/rules/game.h"

namespace xworld {

void StartGame(Game& game, const Settings& settings, uint64_t seed);

// Gives the game other randomness from now on.
void Reseed(Game& game, uint64_t seed);

// Fires the boost if it is held and ready, and returns this frame's thrust. That fades to nothing
// over kBoostFrames, and the boost is ready again kBoostPeriod frames after it fired.
inline float RunBoost(Game& game, bool held) {
  // By the cooldown, which is the whole period on the frame that fires.
  static constexpr auto kThrust = [] {
    std::array<float, kBoostPeriod + 1> thrust = {};
    for (int k = 0; k < kBoostFrames; ++k) {
      thrust[kBoostPeriod - k] = kBoostThrust * (1 - kBoostFade * static_cast<float>(k));
    }
    return thrust;
  }();
  const int32_t cooldown = game.boost_cooldown > 0 ? game.boost_cooldown : int{held} * kBoostPeriod;
  game.boost_cooldown = std::max(cooldown - 1, 0);
  return kThrust[cooldown];
}

inline float LateralKept(const Game& game) {
  constexpr float kKept[] = {kLateralKeptDry, kLateralKeptWet};
  return kKept[static_cast<int>(game.Raining())];
}

inline float DamagePerImpact(const Game& game) {
  return game.settings.extra ? kExtraDamageFactor * kDamagePerImpact : kDamagePerImpact;
}

// Lets the road's window follow the player.
void MoveWindow(Game& game);

inline void UpdateScore(Game& game) {
  game.score = std::max(game.score, game.OriginZ() + game.PlayerZ());
}

inline void NoteSplash(Game& game, Vec3 position) {
  game.splashes[game.splash_count++ % kRecentSplashes] = {game.frame, game.origin_slab, position.x,
                                                          position.z};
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

#endif  // XWORLD_ENV_RULES_EVENTS_H_
