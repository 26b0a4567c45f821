#include "viewer/watch.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "viewer/screen.h"

namespace xworld::viewer {
namespace {

constexpr std::array kHelp = {
    "Space: pause   , .: one frame   Left Right: 5 s   0-9 Home End: seek",
    "Up Down: speed   V: view   N: next player   Esc: quit"};
constexpr int kSeekFrames = 5 * kFramesPerSecond;
constexpr double kFastest = 16;

struct Position {
  void Press(int key) {
    if (key == ' ' && paused && frame == last) frame = first;
    if (key == ' ') paused = !paused;
    if (key == ',' || key == '.') paused = true;
    if (key == ',') --frame;
    if (key == '.') ++frame;
    if (key == kLeft) frame -= kSeekFrames;
    if (key == kRight) frame += kSeekFrames;
    if (key == kHome) frame = first;
    if (key == kEnd) frame = last;
    if (key >= '0' && key <= '9') frame = first + (last - first) * (key - '0') / 10;
    if (key == kUp) speed = std::min(2 * speed, kFastest);
    if (key == kDown) speed = std::max(speed / 2, 1 / kFastest);
    frame = std::clamp(frame, first, last);
  }

  void Advance(int frames) {
    if (!paused) frame = std::min(frame + frames, last);
    paused |= frame == last;
  }

  int first;
  int last;
  int frame;
  double speed = 1;
  bool paused = false;
};

}  // namespace

absl::Status Watch(Playback& playback, int frame, int player, const Config::Camera& camera,
                   ThreadPool& pool) {
  Screen screen(camera, pool);
  XW_RETURN_IF_ERROR(screen.Open());
  const ReplayView& replay_view = playback.replay_view();
  Position at = {
      .first = replay_view.first_frame(), .last = replay_view.last_frame, .frame = frame};
  while (true) {
    const std::string state = absl::StrFormat("speed %g, %s, ends on %d", at.speed,
                                              at.paused ? "paused" : "playing", at.last);
    const Game& game = playback.Seek(at.frame);
    XW_RETURN_IF_ERROR(screen.Show(game, player, state, kHelp));
    const Screen::Tick tick = screen.Await(at.speed);
    if (tick.quit) return absl::OkStatus();
    at.Advance(tick.frames);
    for (const int key : tick.keys) {
      at.Press(key);
      if (key != 'n') continue;
      do {
        player = (player + 1) % replay_view.players();
      } while (!game.IsPresent(player));
    }
  }
}

}  // namespace xworld::viewer
