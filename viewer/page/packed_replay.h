// A replay as the page has it. The page has no Protobuf, so the program reads the file for it, and
// hands over plain bytes. Both are built from one source, and these bytes are no stored format.

#ifndef XWORLD_VIEWER_PAGE_PACKED_REPLAY_H_
#define XWORLD_VIEWER_PAGE_PACKED_REPLAY_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "replay/replay_view.h"

namespace xworld::page {

struct PackedReplay {
  // WebAssembly lays it out as x86-64 does.
  struct Label {
    Game start;       // If it is `seeded`, Unpack() makes it from its settings and seed.
    Physics highest;  // Only a preset has this, and its settings are then the lowest.
    int32_t frame_skip;
    int32_t last_frame;
    int32_t hash_period;
    bool continuous;
    bool seeded;
  };

  static PackedReplay Unpack(std::string_view bytes);
  std::string Pack() const;

  ReplayView replay_view() const;

  Label label = {};
  std::string file;     // A preset has none.
  std::string actions;  // These are some of the file's bytes.
  std::vector<uint64_t> hashes;
  std::string outcome;  // The recorded EpisodeRecord, without its totals.
  // The Replay message that a drive begins with: a config of discrete actions on every frame,
  // without its physics, and any tag and staged start.
  std::string opening;
};

}  // namespace xworld::page

#endif  // XWORLD_VIEWER_PAGE_PACKED_REPLAY_H_
