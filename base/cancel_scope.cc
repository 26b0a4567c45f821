#include "base/cancel_scope.h"

#include <thread>
#include <utility>

namespace xworld {
namespace {

constexpr auto kPeriod = std::chrono::milliseconds(20);

thread_local CancelScope* current = nullptr;

}  // namespace

CancelScope::CancelScope(absl::FunctionRef<Demand(Demand)> ask)
    : ask_(ask), outer_(std::exchange(current, this)) {}

CancelScope::~CancelScope() { current = outer_; }

bool CancelScope::Due() {
  if (current == nullptr) return false;
  const auto now = std::chrono::steady_clock::now();
  if (now - current->last_wanted_ < kPeriod) return false;
  if (current->Ask() != Demand::kNow) return true;
  current->last_wanted_ = now;
  return false;
}

void CancelScope::Check() {
  while (Due()) {
    if (current->Ask() == Demand::kNever) throw Abandoned();
    std::this_thread::sleep_for(kPeriod);
  }
}

}  // namespace xworld
