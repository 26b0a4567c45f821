#include "base/vigil.h"

#include <thread>
#include <utility>

namespace xworld {
namespace {

constexpr auto kPeriod = std::chrono::milliseconds(20);

thread_local Vigil* current = nullptr;

}  // namespace

Vigil::Vigil(absl::FunctionRef<Demand(Demand)> ask)
    : ask_(ask), outer_(std::exchange(current, this)) {}

Vigil::~Vigil() { current = outer_; }

bool Vigil::Due() {
  if (current == nullptr) return false;
  const auto now = std::chrono::steady_clock::now();
  if (now - current->wanted_ < kPeriod) return false;
  if (current->Ask() != Demand::kNow) return true;
  current->wanted_ = now;
  return false;
}

void Vigil::Check() {
  while (Due()) {
    if (current->Ask() == Demand::kNever) throw Abandoned();
    std::this_thread::sleep_for(kPeriod);
  }
}

}  // namespace xworld
