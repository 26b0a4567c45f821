// The targets of what serves pages: a replay's page, a folder of runs, and a ranking.

#ifndef XWORLD_TESTS_FUZZ_PAGE_TARGETS_H_
#define XWORLD_TESTS_FUZZ_PAGE_TARGETS_H_

#include <string_view>

namespace xworld {

// Longer replays than this would only slow the search.
inline constexpr int kMostFuzzedFrames = 1000;

// A replay, or its payload.
bool TryPage(std::string_view input);

// A folder's files, each after a line "--- NAME". Before those come the lines KEY=VALUE of a query
// to `xworld view`.
bool TryFolder(std::string_view input);

// A line with the name, a line with the config, and the file or its payload.
bool TrySubmission(std::string_view input);

}  // namespace xworld

#endif  // XWORLD_TESTS_FUZZ_PAGE_TARGETS_H_
