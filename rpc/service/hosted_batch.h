// One batch on a server: runs its calls one at a time, and each numbered call only once.

#ifndef XWORLD_RPC_SERVICE_HOSTED_BATCH_H_
#define XWORLD_RPC_SERVICE_HOSTED_BATCH_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "agents/agent.h"
#include "env/batch/engine.h"
#include "replay/recorder.h"
#include "rpc/service.pb.h"
#include "rpc/service/host.h"
#include "rpc/service/outlet.h"

namespace xworld {

struct Answer {
  v1::Response response;
  Quota::Share memory;  // For a large response.
  size_t digest = 0;    // Of the call that it answers.
};

// Shared, because a reply is kept for a retry while it is being sent.
using Reply = std::shared_ptr<const Answer>;

class HostedBatch {
 public:
  // Refuses a batch for which the host has no room, before allocating it.
  static absl::StatusOr<std::unique_ptr<HostedBatch>> Create(const v1::CreateRequest& request,
                                                             Host& host);

  const v1::Spec& spec() const { return engine_->spec(); }

  // Before any call.
  absl::StatusOr<v1::SharedLayout> Share(int descriptor) { return outlet_.Share(descriptor); }

  // `Call` is the request of any call on an existing batch but Close.
  template <typename Call>
  absl::StatusOr<Reply> Run(const Call& call) {
    const std::scoped_lock lock(mutex_);
    uint64_t sequence = 0;
    if constexpr (requires { call.sequence(); }) sequence = call.sequence();
    const size_t digest = sequence != 0 ? Digest(call) : 0;
    if (sequence != 0 && sequence != last_sequence_ + 1) return Repeat(sequence, digest);
    auto answer = std::make_shared<Answer>();
    if (absl::Status status = Apply(call, *answer); !status.ok()) return status;
    answer->digest = digest;
    if (sequence != 0) Keep(answer);
    return answer;
  }

 private:
  // What the batch has taken of the host's quotas.
  struct Shares {
    Quota::Share batch;
    Quota::Share games;
    Quota::Share memory;
    Quota::Share recording;
    Quota::Share painter;
  };

  HostedBatch(Host& host, Shares shares, std::unique_ptr<Engine> engine, bool compress);

  // Tells a retry from another call with the same number, by its type, games and actions.
  template <typename Call>
  static size_t Digest(const Call& call) {
    size_t digest = std::hash<const void*>()(Call::descriptor());
    const auto add = [&digest](std::string_view bytes) {
      digest = 31 * digest + std::hash<std::string_view>()(bytes);
    };
    if constexpr (requires { call.games(); }) {
      add(AsBytes(std::span<const int32_t>(call.games().indices())));
    }
    if constexpr (requires { call.actions(); }) add(call.actions());
    return digest;
  }

  absl::StatusOr<Reply> Repeat(uint64_t sequence, size_t digest) const;
  void Keep(std::shared_ptr<Answer> answer);

  absl::Status Apply(const v1::ResetRequest& call, Answer& answer);
  absl::Status Apply(const v1::StepRequest& call, Answer& answer);
  absl::Status Apply(const v1::ObserveRequest& call, Answer& answer);
  absl::Status Apply(const v1::GetStateRequest& call, Answer& answer);
  absl::Status Apply(const v1::SetStateRequest& call, Answer& answer);
  absl::Status Apply(const v1::ForkRequest& call, Answer& answer);
  absl::Status Apply(const v1::ConfigureRequest& call, Answer& answer);
  absl::Status Apply(const v1::RenderRequest& call, Answer& answer);
  absl::Status Apply(const v1::AdviseRequest& call, Answer& answer);
  absl::Status Apply(const v1::RecordRequest& call, Answer& answer);
  absl::Status Apply(const v1::FetchReplaysRequest& call, Answer& answer);
  absl::Status Apply(const v1::SaveCheckpointRequest& call, Answer& answer);
  absl::Status Apply(const v1::LoadCheckpointRequest& call, Answer& answer);

  v1::Results& SendResults(int32_t buffer, Answer& answer);
  v1::Recordings FetchReplays();
  int64_t Count(Games games) const { return games ? std::ssize(*games) : spec().num_envs(); }

  std::mutex mutex_;
  Host& host_;
  Shares shares_;
  const std::unique_ptr<Engine> engine_;
  Outlet outlet_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<PixelSource> painter_;  // The last one used, and its camera.
  std::string painter_camera_;
  std::unique_ptr<Agent> adviser_;  // Likewise, and its name.
  std::string adviser_name_;
  const v1::Spec advisers_view_;
  uint64_t last_sequence_ = 0;
  std::array<std::shared_ptr<Answer>, 2> kept_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_HOSTED_BATCH_H_
