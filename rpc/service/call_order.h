// Runs the calls on a batch or a job one at a time, and each numbered call only once.

#ifndef XWORLD_RPC_SERVICE_CALL_ORDER_H_
#define XWORLD_RPC_SERVICE_CALL_ORDER_H_

#include <array>
#include <atomic>
#include <functional>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/status.h"
#include "rpc/host/host.h"
#include "rpc/service/answer.h"

namespace xworld {

class CallOrder {
 public:
  using Apply = absl::FunctionRef<absl::Status(Answer&)>;

  // `reclaim` is given each kept answer that nobody will read again.
  explicit CallOrder(
      const Host& host, std::function<void(Answer&)> reclaim = [](Answer&) {})
      : host_(host), reclaim_(std::move(reclaim)) {}

  template <typename Call>
  absl::StatusOr<Reply> Run(const Call& call, Apply apply) {
    const std::unique_lock turn = AwaitTurn();
    if constexpr (requires { call.sequence(); }) {
      return Change(call, call.sequence(), apply);
    } else {
      auto answer = std::make_shared<Answer>();
      XW_RETURN_IF_ERROR(apply(*answer));
      return answer;
    }
  }

  // Only a call that is running may ask this.
  uint64_t last_sequence() const { return last_sequence_; }

  // No call will come any more, so a paused one can end.
  void Retire() { retired_ = true; }

 private:
  std::unique_lock<std::timed_mutex> AwaitTurn();
  absl::StatusOr<Reply> Change(const google::protobuf::Message& call, uint64_t sequence,
                               Apply apply);
  absl::StatusOr<Reply> Repeat(uint64_t sequence, size_t digest) const;
  void Keep(std::shared_ptr<Answer> answer);

  const Host& host_;
  const std::function<void(Answer&)> reclaim_;
  std::timed_mutex mutex_;
  std::atomic<int> waiting_ = 0;  // This many wait for the mutex.
  std::atomic<bool> retired_ = false;
  uint64_t last_sequence_ = 0;
  std::array<std::shared_ptr<Answer>, 2> kept_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_CALL_ORDER_H_
