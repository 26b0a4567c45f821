// The server of `xworld ranking`, and its client.

#ifndef XWORLD_WEB_RANKING_RANKING_H_
#define XWORLD_WEB_RANKING_RANKING_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "web/http.h"
#include "web/ranking.pb.h"
#include "web/ranking/submission_intake.h"

namespace xworld::web {

inline constexpr int kDefaultEpisodes = 1024;

struct RankingOptions {
  std::string database;
  std::string address = "127.0.0.1:7426";
  KeyPair tls;
  bool allow_plaintext = false;  // Beyond loopback it otherwise needs TLS.
  Limits limits;
  // Each task has this many episodes. With 0 the database decides, or else the default.
  int episodes = 0;
  double max_seconds = 1800;
  int threads = AvailableCores();
  bool allow_onnx = false;
};

// Tells `ready` its URL, and serves until a signal.
absl::Status ServeRanking(const RankingOptions& options,
                          absl::FunctionRef<void(const std::string&)> ready);

// Fills in the posting's path. `config` is JSON, or empty.
absl::StatusOr<ranking::Entry> Submit(Posting posting, const std::string& file,
                                      const std::string& name, const std::string& config);

}  // namespace xworld::web

#endif  // XWORLD_WEB_RANKING_RANKING_H_
