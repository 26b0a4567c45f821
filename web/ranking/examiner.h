// Plays the queued agents, one after another, on the configs of standard-v0 with the secret seeds.

#ifndef XWORLD_WEB_RANKING_EXAMINER_H_
#define XWORLD_WEB_RANKING_EXAMINER_H_

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "rpc/host/host.h"
#include "web/ranking/store.h"

namespace xworld::web {

class Examiner {
 public:
  // It begins with the agents that the store has queued. An agent fails after `patience`.
  Examiner(Store& store, const ServiceOptions& options, std::chrono::duration<double> patience);

  // Loads the agent, and finds the config to play it with. `config` is JSON, or empty, and says
  // what it sees and does.
  absl::StatusOr<Submission> Admit(std::string file, const std::string& config);

  // Says that the store has queued another agent.
  void Wake();

 private:
  absl::Status Examine(const Submission& submission, const std::stop_token& stop,
                       ranking::Entry& entry);
  absl::Status ExamineNext(const std::stop_token& stop);
  void Work(const std::stop_token& stop);

  Store& store_;
  Host host_;
  const std::chrono::duration<double> patience_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool called_ = false;
  std::jthread worker_;
};

}  // namespace xworld::web

#endif  // XWORLD_WEB_RANKING_EXAMINER_H_
