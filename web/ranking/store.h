// A ranking's SQLite file (docs/formats.md). A change is on the disk when its call returns. Any
// thread may call, and other processes may have the file open too.

#ifndef XWORLD_WEB_RANKING_STORE_H_
#define XWORLD_WEB_RANKING_STORE_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "web/ranking.pb.h"

struct sqlite3;

namespace xworld::web {

inline constexpr std::string_view kAgentsBoard = "agents";

struct Submission {
  std::string file;
  std::string config;  // An agent is played with this Config message.
};

class Store {
 public:
  // A new file is made if `episodes` is given, which it then keeps. Refuses a foreign or newer one.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& path,
                                                     std::optional<int> episodes);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // The secret that the agents' episodes follow from, and how many there are of each task.
  uint64_t seed() const { return seed_; }
  int episodes() const { return episodes_; }

  // These are NotFound if there is none.
  absl::StatusOr<ranking::Entry> Find(int64_t id);
  absl::StatusOr<ranking::Entry> FindFile(std::string_view file);
  absl::StatusOr<ranking::Entry> FirstQueued();
  absl::StatusOr<Submission> Submitted(int64_t id);

  absl::StatusOr<ranking::Board> Board(std::string_view board, int64_t offset);
  absl::StatusOr<int64_t> Count(std::optional<ranking::Entry::State> state);

  // Returns it with its id and rank.
  absl::StatusOr<ranking::Entry> Add(const ranking::Entry& entry, const Submission& submission);
  // Stores the result of an agent that has been played, and lets its file go.
  absl::Status Finish(const ranking::Entry& entry);
  absl::Status Remove(int64_t id);

  // Copies the database to a new file, which only its owner can read.
  absl::Status BackUp(const std::string& path);

 private:
  struct Blob {
    std::string_view bytes;
  };
  using Value = std::variant<int64_t, double, std::string_view, Blob>;
  using Rows = std::vector<std::vector<std::string>>;

  explicit Store(std::string path) : path_(std::move(path)) {}

  absl::Status Prepare(std::optional<int> episodes);
  absl::StatusOr<Rows> Run(const std::string& sql, const std::vector<Value>& values = {});
  absl::StatusOr<int64_t> Number(const std::string& sql, const std::vector<Value>& values = {});
  absl::StatusOr<std::vector<ranking::Entry>> Select(std::string_view clauses,
                                                     const std::vector<Value>& values);
  absl::StatusOr<ranking::Entry> SelectOne(std::string_view clauses,
                                           const std::vector<Value>& values);

  const std::string path_;
  std::mutex mutex_;
  sqlite3* database_ = nullptr;
  uint64_t seed_ = 0;
  int episodes_ = 0;
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_RANKING_STORE_H_
