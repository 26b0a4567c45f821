#include "viewer/cockpit.h"

#include <algorithm>
#include <array>

#include "base/status.h"
#include "viewer/screen.h"

namespace xworld::viewer {
namespace {

constexpr std::array kHelp = {"Arrows or W A S D: drive   Space: jump   Shift or B: boost",
                              "P: pause   V: view   Esc: save and quit"};

int32_t ChosenAction(const Screen& screen, const Screen::Tick& tick) {
  // A tap may be over before the tick.
  const auto down = [&](auto... keys) {
    return int{((screen.Held(keys) || std::ranges::count(tick.keys, int{keys}) > 0) || ...)};
  };
  return DiscreteAction(down(kRight, 'd') - down(kLeft, 'a'), down(kUp, 'w') - down(kDown, 's'),
                        down(' ') != 0, down(kShift, 'b') != 0);
}

// Until the episode ends or the user quits. Returns whether the user did.
absl::StatusOr<bool> DriveOn(Engine& engine, Screen& screen) {
  Game game = engine.game(0);
  Timestep unused(engine.spec());
  for (bool paused = true; !engine.Over(0);) {
    XW_RETURN_IF_ERROR(
        screen.Show(game, kPlayer, paused ? "press a key to drive" : "driving", kHelp));
    const Screen::Tick tick = screen.Await(1);
    if (tick.quit) return true;
    for (const int key : tick.keys) paused = key == 'p' && !paused;
    const std::array action = {ChosenAction(screen, tick)};
    for (int i = 0; i < tick.frames && !paused && !engine.Over(0); ++i) {
      XW_RETURN_IF_ERROR(engine.Step(kAllGames, AsBytes(action), unused, nullptr));
      game = engine.game(0);
    }
  }
  return false;
}

}  // namespace

absl::Status Drive(Engine& engine, const Config::Camera& camera, ThreadPool& pool,
                   absl::FunctionRef<absl::Status()> over) {
  Screen screen(camera, pool);
  XW_RETURN_IF_ERROR(screen.Open());
  const absl::StatusOr<bool> quit = DriveOn(engine, screen);
  XW_RETURN_IF_ERROR(over());
  if (!quit.ok() || *quit) return quit.status();
  do {
    XW_RETURN_IF_ERROR(
        screen.Show(engine.game(0), kPlayer, "the episode is over, and saved", kHelp));
  } while (!screen.Await(0).quit);
  return absl::OkStatus();
}

}  // namespace xworld::viewer
