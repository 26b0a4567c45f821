#include "render/scene.h"

#include <algorithm>
#include <cmath>

#include "render/vector.h"

namespace xworld::render {

bool Scene::RoadAt(float z) const {
  const int slab = SlabAt(z - road_start);
  return slab >= 0 && slab < kWindowSlabs && slabs[slab].Carries();
}

Scene MakeScene(const Game& game) {
  const auto slab_start = [&game](int32_t slab) {
    return static_cast<float>(slab - game.origin_slab) * kSlabLength - game.PlayerZ();
  };
  const Vec3 origin = {0, 0, game.PlayerZ()};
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
  for (int i = 0; i < game.CarCount(); ++i) {
    scene.cars.push_back({game.cars.position.Get(i) - origin, game.cars.velocity.Get(i),
                          SinCos(game.cars.heading[i])});
  }
  for (int i = 0; i < game.meteor_count; ++i) {
    scene.meteors.push_back({game.meteors.position.Get(i) - origin, game.meteors.velocity.Get(i)});
  }
  for (const Splash& splash : game.splashes.recent) {
    if (splash.frame == 0) continue;
    scene.splashes.push_back({{splash.x, kSeaLevel, slab_start(splash.origin_slab) + splash.z},
                              game.frame - splash.frame});
  }

  const Vec3 velocity = scene.player().velocity;
  const auto since_boost = static_cast<float>(kBoostPeriod - game.boost_cooldown);
  scene.rain = game.Raining();
  scene.frame = game.frame;
  scene.score = game.score;
  scene.true_z = game.OriginZ() + game.PlayerZ();
  scene.speed = Speed(velocity);
  scene.boost_charge = since_boost / kBoostPeriod;
  scene.boost_power = std::max(1 - kBoostFade * (since_boost - 1), 0.0f);
  scene.frames_since_contact =
      game.last_contact == Obstacle::kNone ? -1 : game.frame - game.last_contact_frame;
  return scene;
}

}  // namespace xworld::render
