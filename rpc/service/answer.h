// What a call gives, and what the calls on a batch have in common.

#ifndef XWORLD_RPC_SERVICE_ANSWER_H_
#define XWORLD_RPC_SERVICE_ANSWER_H_

#include <memory>

#include "absl/status/status.h"
#include "env/batch/batch.h"
#include "rpc/host/quota.h"
#include "rpc/service.pb.h"

namespace xworld {

inline constexpr int64_t kMaxReplyBytes = 2'000'000'000;  // A message holds less than 2 GiB.

struct Answer {
  v1::Response response;
  Quota::Share memory;               // A large response has this or `room`.
  std::shared_ptr<const void> room;  // This claims memory that its batch has set aside.
  size_t digest = 0;                 // This hashes the call that it answers.
  absl::Status failure;              // A call can fail and take effect all the same.
};

// It is shared, because a reply is kept for a retry while it is being sent.
using Reply = std::shared_ptr<const Answer>;

template <typename Call>
Games GamesOf(const Call& call) {
  return call.has_games() ? Games(call.games().indices()) : kAllGames;
}

inline int64_t Count(Games games, const v1::Spec& spec) {
  return games ? std::ssize(*games) : spec.num_envs();
}

// This is no refusal, which would mean that nothing has changed.
inline absl::Status OutOfMemoryInMidCall() {
  return absl::InternalError("the server ran out of memory, perhaps after the games had moved");
}

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_ANSWER_H_
