// One job on a server. It runs on a thread of its own, a little ahead of its client's calls.

#ifndef XWORLD_RPC_SERVICE_HOSTED_JOB_H_
#define XWORLD_RPC_SERVICE_HOSTED_JOB_H_

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "rpc/jobs/job.h"
#include "rpc/service/call_order.h"

namespace xworld {

class HostedJob final : private JobClient {
 public:
  // It starts with its first call. `host` must outlive it.
  HostedJob(Job job, Quota::Share memory, Host& host)
      : job_(std::move(job)), memory_(std::move(memory)), host_(host), order_(host) {}
  ~HostedJob() override { Retire(); }

  absl::StatusOr<Reply> Run(const v1::ContinueJobRequest& call) {
    return order_.Run(call, [&](Answer& answer) { return Continue(call, answer); });
  }

  // No call will come any more, so the job ends.
  void Retire();

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status Continue(const v1::ContinueJobRequest& call, Answer& answer);

  // These three run on the job's thread.
  void Work();
  void Tell(v1::JobUpdate update) override;
  v1::ContinueJobRequest Ask(v1::JobUpdate question) override;

  const Job job_;
  const Quota::Share memory_;
  Host& host_;
  CallOrder order_;

  std::mutex mutex_;  // It guards all below.
  std::condition_variable changed_;
  v1::JobUpdate unsent_;
  size_t unsent_bytes_ = 0;
  bool asked_ = false;  // The last update had a question.
  std::optional<v1::ContinueJobRequest> answer_;
  std::optional<absl::Status> end_;  // Once the job is over, later calls get this.
  Clock::time_point wanted_until_;
  bool retired_ = false;
  std::jthread thread_;
};

// Answers with the wanted part of the bytes of `whole`, without making a copy of the rest.
Reply PieceOf(const v1::Response& whole, const v1::PieceRequest& wanted);

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_HOSTED_JOB_H_
