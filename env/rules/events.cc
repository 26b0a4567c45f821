#include "env/rules/events.h"

namespace xworld {
namespace {

void FillGrid(Game& game) {
  const int count = game.PlayerCount();
  const auto slot_of = [&](int p) -> uint8_t& { return game.players[p].record.grid_slot; };
  for (int p = 1; p < count; ++p) {
    slot_of(p) = p;
    std::swap(slot_of(p),
              slot_of(static_cast<int>(RandomBits(game.seed, Purpose::kGrid, p) % (p + 1))));
  }
  for (int p = 0; p < count; ++p) {
    const auto from_middle = static_cast<float>(2 * slot_of(p) - (count - 1)) / 2;
    game.cars.position.Set(p, {kGridAcross * from_middle * game.physics().road_width, 0,
                               kGridAlong * static_cast<float>(-slot_of(p))});
    game.cars.grounded[p] = 1;
  }
}

}  // namespace

void StartGame(Game& game, const Settings& settings, uint64_t seed) {
  game = {.settings = settings, .seed = seed};
  game.window_start = WindowStart(0);
  game.next_spawn_frame = settings.meteor_interval > 0 ? 1 : 0;
  for (int m = 0; m < kMaxMeteors; ++m) game.meteors.Park(m);
  FillGrid(game);
  ForEach(game.Rivals(), [&](int car) {
    DrawRival(game, car);
    game.cars.position.z[car] = kRivalStartGap * static_cast<float>(car + 1 - settings.players);
  });
  for (int car = game.CarCount(); car < kMaxCars; ++car) game.cars.Park(car);
}

}  // namespace xworld
