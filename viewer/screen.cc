#include "viewer/screen.h"

#include <algorithm>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/status.h"

namespace xworld::viewer {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr Seconds kShortestTick(1.0 / kFramesPerSecond);
// Beyond this the game slows down instead of leaping.
constexpr Seconds kLongestTick(0.2);

}  // namespace

absl::Status Screen::Open() {
  XW_ASSIGN_OR_RETURN(window_, Window::Open(camera_.width(), camera_.height()));
  return absl::OkStatus();
}

Screen::Tick Screen::Await(double speed) {
  std::this_thread::sleep_until(last_tick_ + kShortestTick);
  const Clock::time_point now = Clock::now();
  const Seconds passed = std::min<Seconds>(now - std::exchange(last_tick_, now), kLongestTick);
  frames_due_ += speed * passed.count() * kFramesPerSecond;
  Tick tick = {.quit = InterruptWatch::Interrupted(), .frames = static_cast<int>(frames_due_)};
  frames_due_ -= tick.frames;
  for (const int key : window_->Pressed()) {
    if (key == kQuit) {
      tick.quit = true;
    } else if (key == 'v') {
      camera_.set_view(
          static_cast<Config::Camera::View>((camera_.view() + 1) % Config::Camera::View_ARRAYSIZE));
      photographer_.reset();
    } else {
      tick.keys.push_back(key);
    }
  }
  return tick;
}

absl::Status Screen::Show(const Game& game, int player, const std::string& state,
                          std::span<const char* const, 2> help) {
  if (!photographer_) {
    XW_ASSIGN_OR_RETURN(photographer_, render::Photographer::Create(camera_, pool_));
    shown_.first = -1;
  }
  if (const std::pair wanted(game.frame, player); std::exchange(shown_, wanted) != wanted) {
    XW_ASSIGN_OR_RETURN(image_, photographer_->Shoot(game, player));
  }
  const std::string view = absl::AsciiStrToLower(Config::Camera::View_Name(camera_.view()));
  return window_->Show(image_, absl::StrFormat("frame %d, %s view, %s", game.frame, view, state),
                       help);
}

}  // namespace xworld::viewer
