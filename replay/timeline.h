// What happened to the players in a replay.

#ifndef XWORLD_REPLAY_TIMELINE_H_
#define XWORLD_REPLAY_TIMELINE_H_

#include <cstdint>
#include <deque>

#include "replay/playback.h"

namespace xworld {

struct Event {
  // The numbers are those of the proto.
  enum class Kind : uint8_t {
    kBoost,
    kJump,
    kRivalContact,
    kMeteorContact,
    kRainStarts,
    kRainStops,
    kSink,
    kEnd,
    kPlayerContact
  };

  bool OfWeather() const { return kind == Kind::kRainStarts || kind == Kind::kRainStops; }

  Kind kind;
  int frame;
  int player;  // For the weather's, the leader.
  double score;
};

// Adds the events after frame `from` and up to `until`, in order. It keeps the last 10,000.
void AddEvents(Playback& playback, int from, int until, std::deque<Event>& events);

}  // namespace xworld

#endif  // XWORLD_REPLAY_TIMELINE_H_
