// How players go out, and how they place. As in events.h, each `game` is some GameOf.

#ifndef XWORLD_ENV_RULES_ENDINGS_H_
#define XWORLD_ENV_RULES_ENDINGS_H_

#include <cmath>
#include <cstdint>
#include <tuple>

#include "env/rules/events.h"
#include "env/rules/game.h"

namespace xworld {

Sank WhereSinking(const auto& game, Vec3 position) {
  if (std::abs(position.x) > game.physics().RoadHalfWidth()) return Sank::kBesideRoad;
  const bool behind = game.origin_slab + SlabAt(position.z) < game.window_start;
  return behind ? Sank::kBehindRoad : Sank::kThroughRoad;
}

inline Ending CauseOfSplash(const Record& record, int32_t frame) {
  if (record.sank == Sank::kBehindRoad) return Ending::kLeftBehind;
  switch (frame - record.last_contact_frame <= kBlameFrames ? record.last_contact
                                                            : Obstacle::kNone) {
    case Obstacle::kRival:
      return Ending::kRival;
    case Obstacle::kMeteor:
      return Ending::kMeteor;
    case Obstacle::kPlayer:
      return Ending::kPlayer;
    default:
      return record.sank == Sank::kBesideRoad ? Ending::kEdge : Ending::kHole;
  }
}

// Whether nothing that the driver does can keep a running player's car out of the sea. It is below
// the road, or in the air beside it while its speed, its nose and the wind all point away.
bool IsLost(const auto& game, int p) {
  if (game.cars.grounded[p] != 0) return false;
  const float x = game.cars.position.x[p];
  const float heading = game.cars.heading[p];
  const float last_heading = WrapAngle(heading + game.cars.yaw_rate[p] / (1 - kYawKept));
  const bool leaves = x * game.cars.velocity.x[p] > 0 && x * heading >= 0 &&
                      x * last_heading >= 0 && x * game.physics().wind >= 0;
  return game.cars.position.y[p] < kMeetLowest ||
         (leaves && std::abs(x) > game.physics().RoadHalfWidth());
}

// Gives the place of a player that has ended. 1 is the best.
uint8_t PlaceOf(const auto& game, int p) {
  const auto merit = [&](int of) {
    const auto& player = game.players[of];
    return std::tuple(player.Running(), player.record.last_frame,
                      player.ending == Ending::kTimeLimit, player.score, -player.record.grid_slot);
  };
  uint8_t place = 1;
  for (int other = 0; other < game.PlayerCount(); ++other) place += merit(other) > merit(p) ? 1 : 0;
  return place;
}

// A place is worth from 1 for the first down evenly to -1 for the last.
inline double PlaceWorth(int place, int players) {
  return players == 1 ? 0 : static_cast<double>(players + 1 - 2 * place) / (players - 1);
}

// Ends the episodes that this frame has ended, and returns those players. `y_before` has the cars'
// heights at the frame's start.
CarSet JudgeEndings(auto& game, const auto& y_before) {
  CarSet ended = 0;
  ForEach(game.PresentPlayers(), [&](int p) {
    auto&& player = game.players[p];
    const Vec3 position = game.cars.position.Get(p);
    if (y_before[p] >= -kSlabThickness && position.y < -kSlabThickness) {
      player.record.sank = WhereSinking(game, position);
    }
    if (position.y > kSeaLevel && game.frame < game.settings.max_frames) return;
    player.ending =
        position.y <= kSeaLevel ? CauseOfSplash(player.record, game.frame) : Ending::kTimeLimit;
    player.record.last_frame = game.frame;
    ended |= 1U << p;
  });
  ForEach(ended, [&](int p) { game.players[p].record.place = PlaceOf(game, p); });
  return ended;
}

// Plays the last part of a frame. Returns whether any player has ended.
bool CloseFrame(auto& game, int leader, const auto& y_before) {
  const CarSet ended = JudgeEndings(game, y_before);
  if (ended != 0 && ended != game.PresentPlayers()) {
    ForEach(ended, [&](int p) {
      NoteSplash(game, game.cars.position.Get(p));
      game.cars.Park(p);
    });
    game.removed |= ended;
    leader = game.Leader();
    MoveWindow(game, leader);
  }
  FollowWithOrigin(game, leader);
  return ended != 0;
}

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_ENDINGS_H_
