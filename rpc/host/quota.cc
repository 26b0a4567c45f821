#include "rpc/host/quota.h"

#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_format.h"

namespace xworld {
namespace {

thread_local std::shared_ptr<Usage> current_usage;

}  // namespace

Usage::Scope::Scope(std::shared_ptr<Usage> usage)
    : outer_(std::exchange(current_usage, std::move(usage))) {}

Usage::Scope::~Scope() { current_usage = std::move(outer_); }

absl::StatusOr<Quota::Share> Quota::Take(int64_t amount) {
  int64_t used = used_;
  while (amount <= limit_ - used) {
    if (!used_.compare_exchange_weak(used, used + amount)) continue;
    std::shared_ptr<Usage> usage = part_ != nullptr ? current_usage : nullptr;
    if (usage) (*usage).*part_ += amount;
    return Share(this, {amount, std::move(usage)});
  }
  absl::Status full = absl::ResourceExhaustedError(
      absl::StrFormat("no room for %d %s: the server has %d and allows %d (%s)",
                      (amount + unit_ - 1) / unit_, units_, used / unit_, limit_ / unit_, flag_));
  LOG_EVERY_N_SEC(WARNING, 10) << full.message();
  return full;
}

void Quota::Reduce(Share& share, int64_t amount) {
  const int64_t spare = std::max<int64_t>(share.get_deleter().amount - amount, 0);
  share.get_deleter().amount -= spare;
  GiveBack{spare, share.get_deleter().usage}(share.get());
}

}  // namespace xworld
