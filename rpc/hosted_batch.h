// One batch on a server: runs its calls one at a time, and each numbered call only once.

#ifndef XWORLD_RPC_HOSTED_BATCH_H_
#define XWORLD_RPC_HOSTED_BATCH_H_

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "env/engine.h"
#include "rpc/service.pb.h"

namespace xworld {

// A state takes at most 4 KB, so this many stay well under a message's limit of 2 GiB.
inline constexpr int kMaxStatesPerCall = 1 << 18;

// Shared, because a reply is kept for a retry while it is being sent.
using Reply = std::shared_ptr<const v1::Response>;

// The keys that a request's texts and config set.
absl::StatusOr<Config> MergeConfigs(const google::protobuf::RepeatedPtrField<v1::ConfigText>& texts,
                                    const Config& config);

class HostedBatch {
 public:
  HostedBatch(std::unique_ptr<Engine> engine, ThreadPool& pool);

  const v1::Spec& spec() const { return engine_->spec(); }

  // `Call` is the request of any call on an existing batch but Close.
  template <typename Call>
  absl::StatusOr<Reply> Run(const Call& call) {
    const std::scoped_lock lock(mutex_);
    uint64_t sequence = 0;
    if constexpr (requires { call.sequence(); }) sequence = call.sequence();
    if (sequence != 0 && sequence != last_sequence_ + 1) return Repeat(sequence);
    auto response = std::make_shared<v1::Response>();
    if (absl::Status status = Apply(call, *response); !status.ok()) return status;
    if (sequence != 0) kept_[++last_sequence_ % kept_.size()] = response;
    return response;
  }

 private:
  absl::StatusOr<Reply> Repeat(uint64_t sequence) const;

  absl::Status Apply(const v1::ResetRequest& call, v1::Response& response);
  absl::Status Apply(const v1::StepRequest& call, v1::Response& response);
  absl::Status Apply(const v1::ObserveRequest& call, v1::Response& response);
  absl::Status Apply(const v1::GetStateRequest& call, v1::Response& response);
  absl::Status Apply(const v1::SetStateRequest& call, v1::Response& response);
  absl::Status Apply(const v1::ForkRequest& call, v1::Response& response);
  absl::Status Apply(const v1::ConfigureRequest& call, v1::Response& response);
  absl::Status Apply(const v1::RenderRequest& call, v1::Response& response);
  absl::Status Apply(const v1::AdviseRequest& call, v1::Response& response);

  size_t Count(Games games) const { return games ? games->size() : spec().num_games(); }

  std::mutex mutex_;
  const std::unique_ptr<Engine> engine_;
  ThreadPool& pool_;
  std::unique_ptr<PixelSource> painter_;  // The last one used, and its camera.
  std::string painter_camera_;
  Timestep results_;
  Timestep finals_;
  uint64_t last_sequence_ = 0;
  std::array<Reply, 2> kept_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_HOSTED_BATCH_H_
