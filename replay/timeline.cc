#include "replay/timeline.h"

#include <utility>
#include <vector>

#include "replay/playback.h"

namespace xworld {
namespace {

constexpr size_t kMaxEvents = 10'000;

using v1::Event;

// What a player's event is a change in.
struct Glance {
  Glance(const Game& game, int p)
      : running(game.players[p].Running()),
        contacts(game.players[p].contacts),
        grounded(game.cars.grounded[p] != 0),
        sunk(game.cars.position.y[p] < -kSlabThickness) {}

  bool running;
  int32_t contacts;
  bool grounded;
  bool sunk;
};

Event::Kind ContactWith(Obstacle obstacle) {
  if (obstacle == Obstacle::kPlayer) return Event::PLAYER_CONTACT;
  return obstacle == Obstacle::kRival ? Event::RIVAL_CONTACT : Event::METEOR_CONTACT;
}

}  // namespace

std::deque<v1::Event> Timeline(const Replay& replay, Kernels kernels, int until) {
  std::deque<Event> events;
  Playback playback(replay, kernels);
  std::vector<Glance> glances;
  glances.reserve(replay.players());
  for (int p = 0; p < replay.players(); ++p) glances.emplace_back(replay.start(), p);
  bool raining = replay.start().Raining();
  for (int frame = replay.first_frame() + 1; frame <= until; ++frame) {
    const Game& game = playback.Seek(frame);
    const auto note = [&](int p, bool happened, Event::Kind kind) {
      if (!happened) return;
      if (events.size() == kMaxEvents) events.pop_front();
      Event& event = events.emplace_back();
      event.set_kind(kind);
      event.set_frame(frame);
      event.set_score(game.players[p].score);
      if (replay.players() > 1 && kind != Event::RAIN_STARTS && kind != Event::RAIN_STOPS) {
        event.set_player(p);
      }
    };
    const int step = (frame - 1 - replay.first_frame()) / replay.config().frame_skip();
    for (int p = 0; p < replay.players(); ++p) {
      const Player& player = game.players[p];
      const Glance now(game, p);
      const Glance before = std::exchange(glances[p], now);
      if (!before.running) continue;
      note(p, game.IsPresent(p) && player.boost_cooldown == kBoostPeriod - 1, Event::BOOST);
      note(p, before.grounded && replay.Action(step, p).jump, Event::JUMP);
      note(p, now.contacts > before.contacts, ContactWith(player.record.last_contact));
      note(game.Leader(), std::exchange(raining, game.Raining()) != game.Raining(),
           game.Raining() ? Event::RAIN_STARTS : Event::RAIN_STOPS);
      note(p, now.sunk && !before.sunk, Event::SINK);
      note(p, !now.running, Event::END);
    }
    if (game.Ended()) break;
  }
  return events;
}

}  // namespace xworld
