// Lets long work notice that nobody waits for it any more.

#ifndef XWORLD_BASE_CANCEL_SCOPE_H_
#define XWORLD_BASE_CANCEL_SCOPE_H_

#include <chrono>
#include <cstdint>
#include <exception>

#include "absl/functional/function_ref.h"

namespace xworld {

enum class Demand : uint8_t {
  kNow,
  kLater,  // The work pauses.
  kNever,  // The work ends, by throwing Abandoned.
};

struct Abandoned : std::exception {};

// While one exists, it decides for the work on its thread. Without one, all work is wanted.
class CancelScope {
 public:
  // `ask` is given the answer of the thread's previous scope, and must outlive this one.
  explicit CancelScope(absl::FunctionRef<Demand(Demand)> ask);
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;
  ~CancelScope();

  // Long work calls this wherever it can pause or end. It asks only every so often.
  static void Check();

  // Says whether Check() would pause or end the work.
  static bool Due();

 private:
  Demand Ask() const { return ask_(outer_ != nullptr ? outer_->Ask() : Demand::kNow); }

  const absl::FunctionRef<Demand(Demand)> ask_;
  CancelScope* const outer_;
  std::chrono::steady_clock::time_point last_wanted_ = std::chrono::steady_clock::now();
};

}  // namespace xworld

#endif  // XWORLD_BASE_CANCEL_SCOPE_H_
