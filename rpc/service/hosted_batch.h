// One batch on a server. It steps and sets its games itself, and passes other calls to its parts.

#ifndef XWORLD_RPC_SERVICE_HOSTED_BATCH_H_
#define XWORLD_RPC_SERVICE_HOSTED_BATCH_H_

#include <memory>
#include <type_traits>

#include "absl/status/statusor.h"
#include "rpc/host/hosted_engine.h"
#include "rpc/service/batch_agents.h"
#include "rpc/service/batch_copies.h"
#include "rpc/service/batch_list.h"
#include "rpc/service/batch_pictures.h"
#include "rpc/service/batch_recording.h"
#include "rpc/service/call_order.h"
#include "rpc/service/checkpoint_upload.h"
#include "rpc/service/opponents.h"
#include "rpc/service/result_buffers.h"

namespace xworld {

class HostedBatch {
 public:
  // Refuses a batch for which the host has no room, before allocating it.
  static absl::StatusOr<std::unique_ptr<HostedBatch>> Create(const v1::CreateRequest& request,
                                                             Host& host);

  const v1::Spec& spec() const { return engine_.spec(); }

  // This must come before any call.
  absl::StatusOr<v1::SharedLayout> Share(int descriptor) { return buffers_.Share(descriptor); }

  // `Call` is the request of any call on an existing batch but Renew and Close.
  template <typename Call>
  absl::StatusOr<Reply> Run(const Call& call) {
    return order_.Run(call, [&](Answer& answer) {
      constexpr bool kChanges = requires { call.sequence(); };
      if (kChanges && !std::is_same_v<Call, v1::LoadCheckpointRequest>) upload_.Abort();
      return Apply(call, answer);
    });
  }

  void Retire() { order_.Retire(); }

 private:
  HostedBatch(Host& host, HostedEngine hosted, bool compress);

  absl::Status Apply(const v1::ResetRequest& call, Answer& answer);
  absl::Status Apply(const v1::StepRequest& call, Answer& answer);
  absl::Status Apply(const v1::ObserveRequest& call, Answer& answer);
  absl::Status Apply(const v1::GetStateRequest& call, Answer& answer);
  absl::Status Apply(const v1::SetStateRequest& call, Answer& answer);
  absl::Status Apply(const v1::ForkRequest& call, Answer& answer);
  absl::Status Apply(const v1::ConfigureRequest& call, Answer& answer);
  absl::Status Apply(const v1::SetOpponentsRequest& call, Answer& answer);
  absl::Status Apply(const v1::RenderRequest& call, Answer& answer);
  absl::Status Apply(const v1::AdviseRequest& call, Answer& answer);
  absl::Status Apply(const v1::RolloutRequest& call, Answer& answer);
  absl::Status Apply(const v1::StartListRequest& call, Answer& answer);
  absl::Status Apply(const v1::RecordRequest& call, Answer& answer);
  absl::Status Apply(const v1::FetchReplaysRequest& call, Answer& answer);
  absl::Status Apply(const v1::SaveCheckpointRequest& call, Answer& answer);
  absl::Status Apply(const v1::LoadCheckpointRequest& call, Answer& answer);

  // Refuses to do `what` while a list is played.
  absl::Status CheckNoList(std::string_view what) const;
  absl::Status CheckNotRecorded() const;
  v1::Results& SendResults(int32_t buffer, Answer& answer);
  BatchCopies Copies() { return {engine_, host_, agents_, opponents_.get()}; }

  Host& host_;
  const HostedEngine hosted_;
  Engine& engine_;
  ResultBuffers buffers_;
  std::unique_ptr<HostedOpponents> opponents_;
  BatchRecording recording_;
  BatchPictures pictures_;
  BatchAgents agents_;
  std::unique_ptr<BatchList> list_;
  CheckpointUpload upload_;
  // This is shared with the answer that uses the batch's own room for one reply to Observe.
  const std::shared_ptr<int> room_to_observe_ = std::make_shared<int>();
  CallOrder order_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_HOSTED_BATCH_H_
