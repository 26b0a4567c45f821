// An evaluation or a tournament on a server: plans it, plays it and stores it.

#ifndef XWORLD_RPC_CLIENT_EVALUATION_H_
#define XWORLD_RPC_CLIENT_EVALUATION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "eval/report.pb.h"
#include "eval/tournament.pb.h"
#include "rpc/client/dial.h"

namespace xworld {

struct EvaluationOptions {
  std::vector<std::string> agents = {"random", "throttle", "scripted"};
  std::string config = "normal";
  std::vector<std::string> settings;  // Each KEY=VALUE, on top of the config.
  std::vector<std::string> sweep;     // Each KEY=VALUE,VALUE...
  std::optional<int64_t> trained_steps;
  int episodes = 4096;
  int players = 0;  // Unless it is 0, it replaces the config's.
  uint64_t seed = 0;
  int num_envs = 1024;
  ServerChoice server;
  std::string suite;
  std::string out;
  bool resume = false;
};

// Shows each report as it is finished, and returns them all, without their episodes' records.
absl::StatusOr<v1::SuiteReport> Evaluate(const EvaluationOptions& options,
                                         absl::FunctionRef<void(const v1::Report&)> show);

struct Tournament {
  v1::Standings standings;
  std::string text;
};

// The agents race each other, and the episodes are races. It takes no suite and no sweep.
absl::StatusOr<Tournament> HoldTournament(const EvaluationOptions& options);

}  // namespace xworld

#endif  // XWORLD_RPC_CLIENT_EVALUATION_H_
