// Which of a plan's episodes its folder holds, by its report, its replays and its interim records.

#ifndef XWORLD_EVAL_RUN_STORED_EPISODES_H_
#define XWORLD_EVAL_RUN_STORED_EPISODES_H_

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/run/checks.h"
#include "eval/run/file_source.h"

namespace xworld {

struct StoredEpisodes {
  enum class ReplayState : uint8_t { kAbsent, kDamaged, kWhole };

  struct List {
    // An episode of which nothing is known has an empty record.
    Records records;
    std::vector<ReplayState> replays;
  };

  // Nothing is stored yet.
  explicit StoredEpisodes(const v1::Plan& plan);

  // Whatever is damaged counts as absent. A replay is whole if its checksum holds, and it agrees
  // with the plan and any record. It is not played.
  static absl::StatusOr<StoredEpisodes> Read(FileSource& files, const std::filesystem::path& folder,
                                             const v1::Plan& plan);

  // There is one for each agent, or one for a tournament.
  std::vector<List> lists;
  // It is OK if the folder has a whole report.json.
  absl::Status report = absl::NotFoundError("");
  // The paths of the files in the folder `unfinished`.
  std::vector<std::string> interim_files;
};

// Sorts episodes from the worst to the best: by their lowest score, and then by their number.
using EpisodeRank = std::pair<double, int>;
EpisodeRank RankOf(const v1::EpisodeRecord& record, int episode);

// Gives the numbers of the `count` worst among the episodes that have a record.
std::vector<int> WorstEpisodes(const Records& records, int count);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_STORED_EPISODES_H_
