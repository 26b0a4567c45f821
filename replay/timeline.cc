#include "replay/timeline.h"

#include "replay/playback.h"

namespace xworld {
namespace {

constexpr size_t kMaxEvents = 10'000;

// What an event is a change in.
struct Glance {
  explicit Glance(const Game& game)
      : contacts(game.contacts),
        raining(game.Raining()),
        grounded(game.cars.grounded[kPlayer] != 0),
        sunk(game.cars.position.y[kPlayer] < -kSlabThickness) {}

  int32_t contacts;
  bool raining;
  bool grounded;
  bool sunk;
};

}  // namespace

std::deque<v1::Event> Timeline(const Replay& replay, Kernels kernels, int until) {
  using v1::Event;
  std::deque<Event> events;
  Playback playback(replay, kernels);
  Glance before(replay.start());
  for (int frame = replay.first_frame() + 1; frame <= until; ++frame) {
    const Game& game = playback.Seek(frame);
    const Glance now(game);
    const auto note = [&](bool happened, Event::Kind kind) {
      if (!happened) return;
      if (events.size() == kMaxEvents) events.pop_front();
      Event& event = events.emplace_back();
      event.set_kind(kind);
      event.set_frame(frame);
      event.set_score(game.score);
    };
    const int step = (frame - 1 - replay.first_frame()) / replay.config().frame_skip();
    note(game.boost_cooldown == kBoostPeriod - 1, Event::BOOST);
    note(before.grounded && replay.Action(step).jump, Event::JUMP);
    note(now.contacts > before.contacts,
         game.last_contact == Obstacle::kRival ? Event::RIVAL_CONTACT : Event::METEOR_CONTACT);
    note(now.raining != before.raining, now.raining ? Event::RAIN_STARTS : Event::RAIN_STOPS);
    note(now.sunk && !before.sunk, Event::SINK);
    note(game.Ended(), Event::END);
    if (game.Ended()) break;
    before = now;
  }
  return events;
}

}  // namespace xworld
