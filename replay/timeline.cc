#include "replay/timeline.h"

#include <optional>
#include <utility>
#include <vector>

namespace xworld {
namespace {

constexpr size_t kMaxEvents = 10'000;

using enum Event::Kind;

// A player's events follow from how this differs between two frames.
struct PlayerStatus {
  PlayerStatus(const Game& game, int p)
      : running(game.players[p].Running()),
        contacts(game.players[p].contacts),
        grounded(game.cars.grounded[p] != 0),
        sunk(game.cars.position.y[p] < -kSlabThickness) {
    const int32_t delay = game.physics().action_delay;
    if (delay > 0) delayed = game.players[p].pending[game.frame % delay];
  }

  bool running;
  int32_t contacts;
  bool grounded;
  bool sunk;
  std::optional<Controls> delayed;  // With an action delay, these take hold on the next frame.
};

Event::Kind ContactWith(Obstacle obstacle) {
  if (obstacle == Obstacle::kPlayer) return kPlayerContact;
  return obstacle == Obstacle::kRival ? kRivalContact : kMeteorContact;
}

}  // namespace

void AddEvents(Playback& playback, int from, int until, std::deque<Event>& events) {
  const Game& start = playback.Seek(from);
  const int players = start.PlayerCount();
  std::vector<PlayerStatus> statuses;
  statuses.reserve(players);
  for (int p = 0; p < players; ++p) statuses.emplace_back(start, p);
  bool raining = start.Raining();
  for (int frame = from + 1; frame <= until; ++frame) {
    const Game& game = playback.Seek(frame);
    const auto note = [&](int p, bool happened, Event::Kind kind) {
      if (!happened) return;
      if (events.size() == kMaxEvents) events.pop_front();
      events.push_back({kind, frame, p, game.players[p].score});
    };
    const AllControls pressed = playback.replay_view().ActionsBefore(frame);
    for (int p = 0; p < players; ++p) {
      const Player& player = game.players[p];
      const PlayerStatus now(game, p);
      const PlayerStatus before = std::exchange(statuses[p], now);
      if (!before.running) continue;
      note(p, game.IsPresent(p) && player.boost_cooldown == kBoostPeriod - 1, kBoost);
      note(p, before.grounded && before.delayed.value_or(pressed[p]).jump, kJump);
      note(p, now.contacts > before.contacts, ContactWith(player.record.last_contact));
      note(game.Leader(), std::exchange(raining, game.Raining()) != game.Raining(),
           game.Raining() ? kRainStarts : kRainStops);
      note(p, now.sunk && !before.sunk, kSink);
      note(p, !now.running, kEnd);
    }
    if (game.Ended()) break;
  }
}

}  // namespace xworld
