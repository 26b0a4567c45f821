#include "env/rules/events.h"

namespace xworld {

void StartGame(Game& game, const Settings& settings, uint64_t seed) {
  game = {.settings = settings, .seed = seed};
  game.window_start = WindowStart(0);
  game.next_spawn_frame = settings.meteor_interval > 0 ? 1 : 0;
  for (int m = 0; m < kMaxMeteors; ++m) game.meteors.Park(m);
  game.cars.grounded[kPlayer] = 1;
  for (int car = 1; car < game.CarCount(); ++car) {
    DrawRival(game, car);
    game.cars.position.z[car] = kRivalStartGap * static_cast<float>(car);
  }
  // Unused entries are parked far apart, so that they raise no suspicion of a contact.
  for (int car = game.CarCount(); car < kMaxCars; ++car) {
    game.cars.position.x[car] = 1000 * static_cast<float>(car);
  }
}

}  // namespace xworld
