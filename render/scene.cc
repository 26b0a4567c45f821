#include "render/scene.h"

#include <algorithm>

namespace xworld::render {

bool Scene::RoadAt(float z) const {
  const int slab = SlabAt(z - road_start);
  return slab >= 0 && slab < kWindowSlabs && slabs[slab].Carries();
}

Scene MakeScene(const Game& game, int player, const AllControls* pressed) {
  if (!game.IsPresent(player)) player = game.Leader();
  const Vec3 origin = {0, 0, game.cars.position.z[player]};
  const auto slab_start = [&](int32_t slab) {
    return static_cast<float>(slab - game.origin_slab) * kSlabLength - origin.z;
  };
  const auto since_boost = [&](int car) {
    return static_cast<float>(kBoostPeriod -
                              (car < game.PlayerCount() ? game.players[car].boost_cooldown : 0));
  };
  Scene scene;
  scene.physics = game.physics();
  scene.first_slab = game.window_start;
  scene.road_start = slab_start(game.window_start);
  for (int i = 0; i < kWindowSlabs; ++i) {
    const int32_t slab = game.window_start + i;
    const float durability = Durability(slab);
    scene.slabs[i] = {.wear = game.road.damage[Road::Cell(slab)] / durability,
                      .broken_frames = game.road.age[Road::Cell(slab)] - 1,
                      .strong = durability == kStrongDurability};
  }
  const auto add_car = [&](int i) {
    scene.cars.push_back({game.cars.position.Get(i) - origin, game.cars.velocity.Get(i),
                          SinCos(game.cars.heading[i]), i,
                          std::max(1 - kBoostFade * (since_boost(i) - 1), 0.0f)});
  };
  scene.players = game.PlayerCount();
  add_car(player);
  ForEach(game.Present() & ~(1U << player), add_car);
  for (int i = 0; i < game.meteor_count; ++i) {
    scene.meteors.push_back({game.meteors.position.Get(i) - origin, game.meteors.velocity.Get(i)});
  }
  for (const Splash& splash : game.splashes.recent) {
    if (splash.frame == 0) continue;
    scene.splashes.push_back({{splash.x, kSeaLevel, slab_start(splash.origin_slab) + splash.z},
                              game.frame - splash.frame});
  }

  const Vec3 velocity = scene.player().velocity;
  const Record& record = game.players[player].record;
  scene.rain = game.Raining();
  scene.frame = game.frame;
  scene.score = game.players[player].score;
  scene.true_z = game.OriginZ() + origin.z;
  scene.speed = Speed(velocity);
  scene.boost_charge = since_boost(player) / kBoostPeriod;
  const auto leads = [&](const Scene::Car& car) {
    return car.number < scene.players && car.position.z > 0;
  };
  scene.place = record.place > 0 ? record.place
                                 : 1 + static_cast<int>(std::ranges::count_if(scene.cars, leads));
  scene.frames_since_contact =
      record.last_contact == Obstacle::kNone ? -1 : game.frame - record.last_contact_frame;
  if (pressed != nullptr) scene.pressed = (*pressed)[player];
  return scene;
}

}  // namespace xworld::render
