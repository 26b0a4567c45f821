// One batch on a server: runs its calls one at a time, and each numbered call only once.

#ifndef XWORLD_RPC_SERVICE_HOSTED_BATCH_H_
#define XWORLD_RPC_SERVICE_HOSTED_BATCH_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/status.h"
#include "env/batch/engine.h"
#include "eval/run/play.h"
#include "replay/recorder.h"
#include "rpc/service.pb.h"
#include "rpc/service/agents.h"
#include "rpc/service/host.h"
#include "rpc/service/opponents.h"
#include "rpc/service/result_buffers.h"

namespace xworld {

struct Answer {
  v1::Response response;
  Quota::Share memory;               // For a large response.
  std::shared_ptr<const void> room;  // Or else its claim on memory that the batch has set aside.
  size_t digest = 0;                 // Of the call that it answers.
  absl::Status failure;              // Of a call that took effect all the same.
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
  absl::StatusOr<v1::SharedLayout> Share(int descriptor) { return buffers_.Share(descriptor); }

  // `Call` is the request of any call on an existing batch but Close.
  template <typename Call>
  absl::StatusOr<Reply> Run(const Call& call) {
    const std::unique_lock turn = AwaitTurn();
    const auto apply = [&](Answer& answer) { return Apply(call, answer); };
    if constexpr (requires { call.sequence(); }) {
      return Change(call, call.sequence(), apply);
    } else {
      auto answer = std::make_shared<Answer>();
      XW_RETURN_IF_ERROR(apply(*answer));
      return answer;
    }
  }

  // No call will come any more, so a paused one can end.
  void Retire() { retired_ = true; }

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

  // A checkpoint that is arriving in pieces.
  struct Upload {
    std::string file;
    uint64_t bytes;
    Quota::Share memory;
  };

  struct List {
    Quota::Share memory;
    std::vector<HostedAgent> agents;  // None if the client steps it.
    std::vector<Agent*> seating;      // In a batch of all players.
    SeedList seeds;
    absl::Status failure;  // Of its agent, which the next call is told.
  };

  std::unique_lock<std::timed_mutex> AwaitTurn();
  absl::StatusOr<Reply> Change(const google::protobuf::Message& call, uint64_t sequence,
                               absl::FunctionRef<absl::Status(Answer&)> apply);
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
  absl::Status Apply(const v1::RecordRequest& call, Answer& answer);
  absl::Status Apply(const v1::FetchReplaysRequest& call, Answer& answer);
  absl::Status Apply(const v1::SaveCheckpointRequest& call, Answer& answer);
  absl::Status Apply(const v1::LoadCheckpointRequest& call, Answer& answer);

  // In hosted_agents.cc.
  absl::Status Apply(const v1::AdviseRequest& call, Answer& answer);
  absl::Status Apply(const v1::RolloutRequest& call, Answer& answer);
  absl::Status Apply(const v1::SetOpponentsRequest& call, Answer& answer);
  // The agent that takes over from `last`. It is empty if none is wanted, and `last` goes on.
  absl::StatusOr<HostedAgent> Succeed(const HostedAgent& last, const v1::Agent& wanted);

  // In hosted_list.cc.
  absl::Status Apply(const v1::StartListRequest& call, Answer& answer);
  absl::Status Apply(const v1::PlayListRequest& call, Answer& answer);
  absl::Status StepList(const v1::StepRequest& call, Timestep& results);
  void SendProgress(v1::Results& results);

  v1::Results& SendResults(int32_t buffer, Answer& answer);
  v1::Recordings FetchReplays();
  // For a call of many steps, since the recording's buffer is sized for the episodes under way.
  // `bytes` counts those in `results`.
  void FetchFinished(v1::Results& results, size_t& bytes);

  template <typename Call>
  static Games GamesOf(const Call& call) {
    return call.has_games() ? Games(call.games().indices()) : kAllGames;
  }
  int64_t Count(Games games) const { return games ? std::ssize(*games) : spec().num_envs(); }

  std::timed_mutex mutex_;
  std::atomic<int> waiting_ = 0;  // For the mutex.
  std::atomic<bool> retired_ = false;
  Host& host_;
  Shares shares_;
  const std::unique_ptr<Engine> engine_;
  ResultBuffers buffers_;
  std::unique_ptr<HostedOpponents> opponents_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<PixelSource> painter_;  // The last one used, and its camera.
  std::string painter_camera_;
  HostedAgent adviser_;  // Likewise, and its name if it has one.
  std::string adviser_name_;
  HostedAgent driver_;  // Of the last rollout.
  std::unique_ptr<List> list_;
  std::optional<Upload> upload_;
  // Shared with the answer that uses the batch's own room for one reply to Observe.
  const std::shared_ptr<int> room_to_observe_ = std::make_shared<int>();
  uint64_t last_sequence_ = 0;
  std::array<std::shared_ptr<Answer>, 2> kept_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_HOSTED_BATCH_H_
