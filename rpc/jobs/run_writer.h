// Puts a run's episodes into the client's folder as they end, so that the run can be resumed.

#ifndef XWORLD_RPC_JOBS_RUN_WRITER_H_
#define XWORLD_RPC_JOBS_RUN_WRITER_H_

#include <filesystem>
#include <set>
#include <vector>

#include "eval/run/stored_episodes.h"
#include "rpc/jobs/client_files.h"

namespace xworld {

class RunWriter {
 public:
  // All but `folder` must outlive this. `stored` is what the folder holds.
  RunWriter(ClientFiles& files, const v1::Plan& plan, std::filesystem::path folder,
            StoredEpisodes& stored);

  // Returns the episodes of a list that have a record, and lack the replay that the run is to keep.
  std::vector<int> LackingReplays(int list) const;

  // Takes note of a record that is new in `stored`.
  void AddRecord(int list, int episode);

  // Writes the replay of an episode that has its record, if the run is to keep it.
  void OfferReplay(int list, int episode, std::string_view replay);

  // Writes the records that were added since the last time, unless their replays have them.
  void SaveRecords();

  // Writes the files of the report, if there is a new one, and then removes the interim ones.
  void Finish(const Document& report, bool sync = true);

 private:
  std::string ReplayPath(int list, int episode) const;
  void RemoveReplay(int list, int episode);
  bool KeepsAll() const;

  ClientFiles& files_;
  const v1::Plan& plan_;
  const std::filesystem::path folder_;
  StoredEpisodes& stored_;
  // For each list, these are the episodes whose replays are kept so far, unless all are.
  std::vector<std::set<EpisodeRank>> worst_;
  v1::PlayedEpisodes unsaved_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_RUN_WRITER_H_
