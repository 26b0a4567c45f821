// A game in a window, in real time. It handles the keys that watching and driving have in common.

#ifndef XWORLD_VIEWER_SCREEN_H_
#define XWORLD_VIEWER_SCREEN_H_

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/thread_pool.h"
#include "configs/config.h"
#include "env/rules/game.h"
#include "render/picture/photographer.h"
#include "viewer/interrupt.h"
#include "viewer/window.h"

namespace xworld::viewer {

class Screen {
 public:
  Screen(Config::Camera camera, ThreadPool& pool) : camera_(std::move(camera)), pool_(pool) {}

  absl::Status Open();

  struct Tick {
    bool quit = false;
    std::vector<int> keys;  // Pressed since the last tick.
    int frames = 0;         // That the game is due to advance.
  };

  // Waits until it is time for the next picture. A slow machine gets several frames at a time.
  Tick Await(double speed);

  bool Held(int key) const { return window_->Held(key); }

  // A game's frame must tell it from the one that was shown last.
  absl::Status Show(const Game& game, int player, const std::string& state,
                    std::span<const char* const, 2> help);

 private:
  using Clock = std::chrono::steady_clock;

  Config::Camera camera_;
  ThreadPool& pool_;
  const InterruptWatch watch_;
  std::unique_ptr<Window> window_;
  std::optional<render::Photographer> photographer_;
  render::Image image_ = {};
  std::pair<int, int> shown_ = {-1, 0};  // The image's frame and player.
  Clock::time_point last_tick_ = Clock::now();
  double frames_due_ = 0;
};

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_SCREEN_H_
