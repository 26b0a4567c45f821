// The pages that tools/build_pages makes, and what goes into the player's.

#ifndef XWORLD_VIEWER_HTML_H_
#define XWORLD_VIEWER_HTML_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "replay/format.h"
#include "viewer/page/showing.pb.h"

namespace xworld::viewer {

// Reads it from the folder pages/ beside the program.
absl::StatusOr<std::string> ReadPage(std::string_view name);

// Returns the bytes in which the page takes the `replay` that was parsed from `file`.
std::string PackForPage(const Replay& replay, std::string file);

// Refuses a `file` that is no replay. Whether it verifies is for the page to find.
absl::Status AddReplay(std::string_view title, std::string file, int64_t player,
                       page::Showing& showing);

// Adds the presets, of which the page can start a new game.
void AddPresets(page::Showing& showing);

// Returns one page that needs no other file and no network. `player` is the page of that name.
std::string PlayerPage(std::string_view player, page::Showing showing);

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_HTML_H_
