// Something that a server has only so much of.

#ifndef XWORLD_RPC_HOST_QUOTA_H_
#define XWORLD_RPC_HOST_QUOTA_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

// What one batch or job has of the quotas.
struct Usage {
  // While one exists, whatever its thread takes counts toward `usage`, until it is given back.
  class Scope {
   public:
    explicit Scope(std::shared_ptr<Usage> usage);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    std::shared_ptr<Usage> outer_;
  };

  std::atomic<int64_t> games = 0;
  std::atomic<int64_t> bytes = 0;
};

class Quota {
 public:
  struct GiveBack {
    void operator()(Quota* quota) const {
      quota->used_ -= amount;
      if (usage) (*usage).*quota->part_ -= amount;
    }
    int64_t amount;
    std::shared_ptr<Usage> usage;
  };
  // Gives its part back when it goes away. The quota must outlive it.
  using Share = std::unique_ptr<Quota, GiveBack>;

  // Errors name the `flag` that sets the limit, and count in `units` of `unit` each.
  Quota(int64_t limit, std::string_view flag, std::string_view units, int64_t unit = 1,
        std::atomic<int64_t> Usage::* part = nullptr)
      : limit_(limit), flag_(flag), units_(units), unit_(unit), part_(part) {}

  absl::StatusOr<Share> Take(int64_t amount);

  // Gives back what `share` has beyond `amount`.
  static void Reduce(Share& share, int64_t amount);

  int64_t used() const { return used_; }
  int64_t limit() const { return limit_; }

 private:
  const int64_t limit_;
  const std::string_view flag_;
  const std::string_view units_;
  const int64_t unit_;
  std::atomic<int64_t> Usage::* const part_;  // It is null if a Usage does not count this quota.
  std::atomic<int64_t> used_ = 0;
};

}  // namespace xworld

#endif  // XWORLD_RPC_HOST_QUOTA_H_
