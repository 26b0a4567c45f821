#include "rpc/service/call_order.h"

#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"
#include "base/cancel_scope.h"

namespace xworld {

std::unique_lock<std::timed_mutex> CallOrder::AwaitTurn() {
  std::unique_lock turn(mutex_, std::try_to_lock);
  if (turn) return turn;
  ++waiting_;
  const absl::Cleanup leave = [this] { --waiting_; };
  // This waits by the system's clock, since ThreadSanitizer does not know the other way to wait.
  while (!turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(50))) {
    CancelScope::Check();
  }
  return turn;
}

absl::StatusOr<Reply> CallOrder::Change(const google::protobuf::Message& call, uint64_t sequence,
                                        Apply apply) {
  // Tells a retry from another call with the same number.
  const size_t digest =
      sequence == 0 ? 0 : absl::HashOf(call.GetDescriptor(), call.SerializeAsString());
  if (sequence != 0 && sequence != last_sequence_ + 1) return Repeat(sequence, digest);
  // Half a change cannot be left, so without its client it waits for whoever wants the batch next.
  const auto ask = [this](Demand of_client) {
    if (of_client == Demand::kNow || waiting_ > 0) return Demand::kNow;
    return retired_ || host_.stopping ? Demand::kNever : Demand::kLater;
  };
  const CancelScope scope(ask);
  auto answer = std::make_shared<Answer>();
  answer->digest = digest;
  answer->failure = apply(*answer);
  if (sequence != 0 && (answer->failure.ok() || absl::IsInternal(answer->failure))) Keep(answer);
  XW_RETURN_IF_ERROR(answer->failure);
  return answer;
}

absl::StatusOr<Reply> CallOrder::Repeat(uint64_t sequence, size_t digest) const {
  if (sequence <= last_sequence_ && last_sequence_ - sequence < kept_.size()) {
    Reply kept = kept_[sequence % kept_.size()];
    if (kept->digest == digest) {
      XW_RETURN_IF_ERROR(kept->failure);
      return kept;
    }
    return absl::AbortedError(
        absl::StrCat("sequence number ", sequence, " has been used for another call"));
  }
  return absl::AbortedError(absl::StrCat("sequence number ", sequence,
                                         " is out of order; the next is ", last_sequence_ + 1));
}

void CallOrder::Keep(std::shared_ptr<Answer> answer) {
  const std::shared_ptr<Answer> dropped =
      std::exchange(kept_[++last_sequence_ % kept_.size()], std::move(answer));
  if (dropped.use_count() != 1) return;
  // Dropping a copy of the pointer orders what follows after whoever last read the reply.
  std::shared_ptr<Answer>(dropped).reset();
  reclaim_(*dropped);
}

}  // namespace xworld
