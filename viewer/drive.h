// A person's episode, from its start to its saved replay.

#ifndef XWORLD_VIEWER_DRIVE_H_
#define XWORLD_VIEWER_DRIVE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "configs/config.h"
#include "replay/replay.pb.h"

namespace xworld::viewer {

struct Start {
  std::string config = "normal";
  uint64_t seed = 0;
  bool seeded = false;                 // Otherwise the episode is a new one.
  std::string replay;                  // To take over in, instead of the above.
  int frame = -1;                      // By default its first.
  std::vector<std::string> opponents;  // Agents, for all players but the first.
};

// Calls `saved` once the replay is in the new file `out`, and returns when the user quits.
absl::Status DriveAndSave(const Start& start, const Config::Camera& camera, const std::string& out,
                          absl::FunctionRef<void(const v1::EpisodeRecord&)> saved);

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_DRIVE_H_
