// A list of seeds that a client plays through a batch's steps.

#ifndef XWORLD_RPC_SERVICE_BATCH_LIST_H_
#define XWORLD_RPC_SERVICE_BATCH_LIST_H_

#include <memory>

#include "eval/run/play.h"
#include "rpc/host/hosted_engine.h"
#include "rpc/service/answer.h"

namespace xworld {

class BatchList {
 public:
  // Gives the first `results`. `engine` and `host` must outlive the list.
  static absl::StatusOr<std::unique_ptr<BatchList>> Start(const v1::StartListRequest& call,
                                                          Engine& engine, Host& host,
                                                          Timestep& results);

  absl::Status Step(const v1::StepRequest& call, Timestep& results);

  // Says what has happened since the last time.
  v1::Progress TakeProgress();

 private:
  BatchList(Host& host, Quota::Share memory, HostedRecorder recording, Engine& engine,
            std::vector<uint64_t> seeds);

  void CopyResults(Timestep& to) const;

  Host& host_;
  Quota::Share memory_;
  Quota::Share buffer_;
  SeedList seeds_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_BATCH_LIST_H_
