// Lets work that has something to save or tidy notice Ctrl-C and SIGTERM, instead of dying.

#ifndef XWORLD_VIEWER_INTERRUPT_H_
#define XWORLD_VIEWER_INTERRUPT_H_

#include <array>
#include <csignal>

namespace xworld::viewer {

class InterruptWatch {
 public:
  InterruptWatch() {
    for (size_t i = 0; i < kSignals.size(); ++i) {
      before_[i] = std::signal(kSignals[i], [](int) { interrupted = 1; });
    }
  }
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;
  ~InterruptWatch() {
    for (size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], before_[i]);
  }

  static bool Interrupted() { return interrupted != 0; }

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM};
  static inline volatile std::sig_atomic_t interrupted = 0;
  std::array<void (*)(int), kSignals.size()> before_;
};

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_INTERRUPT_H_
