// A batch's recording, while it has one.

#ifndef XWORLD_RPC_SERVICE_BATCH_RECORDING_H_
#define XWORLD_RPC_SERVICE_BATCH_RECORDING_H_

#include "rpc/host/hosted_engine.h"
#include "rpc/service/answer.h"

namespace xworld {

class BatchRecording {
 public:
  bool active() const { return hosted_.recorder != nullptr; }

  absl::Status Start(const v1::RecordRequest& call, Engine& engine, Host& host);

  // The recording ends once it has been stopped, and everything has been fetched.
  v1::Recordings Fetch(bool stop = false);

  // A call of many steps fetches as it goes, since the buffer is sized for the episodes under way.
  // `bytes` counts those in `results`.
  void FetchInto(v1::Results& results, size_t& bytes);

 private:
  HostedRecorder hosted_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_BATCH_RECORDING_H_
