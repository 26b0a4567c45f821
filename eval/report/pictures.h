// Pictures of the last moments of a report's typical and worst episodes.

#ifndef XWORLD_EVAL_REPORT_PICTURES_H_
#define XWORLD_EVAL_REPORT_PICTURES_H_

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/thread_pool.h"
#include "eval/report.pb.h"
#include "eval/run/file_source.h"

namespace xworld {

struct EpisodePictures {
  // The key holds the numbers of the agent and of its episode.
  std::map<std::pair<int, int>, std::string> html;
  // Says why there are none, if they could not be drawn.
  std::string problem;
};

// Draws those whose replays the run's folder has. Sweeps and scenarios have so many that they are
// the CPU's plain pictures, which take a tenth of the time.
EpisodePictures DrawEpisodes(const v1::Report& report, FileSource& files,
                             const std::filesystem::path& folder, ThreadPool& pool);

// Gives the HTML for each file, which says why if it could not be drawn.
std::vector<std::string> DrawEpisodes(std::span<const std::string_view> replay_files, bool plain,
                                      ThreadPool& pool);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_PICTURES_H_
