// The replays below a folder, with the outcomes that they claim. It follows the folder for as long
// as someone asks, and reads each file once.

#ifndef XWORLD_WEB_VIEW_CATALOGUE_H_
#define XWORLD_WEB_VIEW_CATALOGUE_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/time/time.h"
#include "env/state.pb.h"
#include "web/view/confined_path.h"

namespace xworld::web {

// A run's folder.
struct Run {
  std::string path;
  absl::Time planned;
  int episodes;  // The plan has this many for each agent, or this many races.
  std::vector<std::string> agents;
  std::vector<std::string> fingerprints;
  std::map<std::string, int> folders;  // This gives the agent of each folder of replays.
  std::vector<int32_t> seating;        // Only a tournament has one.
};

// One folder's replays.
struct IndexedFolder {
  struct File {
    struct Player {
      double score;
      int32_t frames;
      v1::Ending ending;
      int32_t place;
      int32_t agent;  // This is its index in the run, or -1.
    };

    std::string name;
    absl::Time written;
    int64_t size;
    uint64_t seed;
    absl::InlinedVector<Player, 1> players;
    std::string problem;  // This says why it has no players.
  };

  std::string PathOf(std::string_view name) const;
  // Where they are no run's, the folder stands for both the run and its agent.
  const std::string& RunPath() const { return run ? run->path : path; }
  const std::string& Agent(int agent) const { return agent < 0 ? path : run->agents[agent]; }

  std::string path;                    // The root's is ".".
  std::shared_ptr<const Run> run;      // This run, if any, has its replays here.
  std::shared_ptr<const Run> own_run;  // This run, if any, has its plan here.
  bool has_report = false;
  int links = 0;
  std::vector<File> files;  // They are sorted by name.
  std::vector<std::string> folders;
  absl::Time changed;    // The folder's time, as of its listing.
  bool settled = false;  // It need not be listed again until that changes.
};

struct FolderIndex {
  std::map<std::string, std::shared_ptr<const IndexedFolder>> by_path;
  bool whole = false;
};

class Catalogue {
 public:
  explicit Catalogue(ConfinedPath root);

  // Returns what the folder held a moment ago. It waits a little for a new look at it.
  std::shared_ptr<const FolderIndex> Get();

 private:
  void Follow(const std::stop_token& stop);

  const ConfinedPath root_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const FolderIndex> folder_index_ = std::make_shared<FolderIndex>();
  bool wanted_ = true;
  std::jthread follower_;
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_VIEW_CATALOGUE_H_
