#include "env/rules/hash.h"

#include <cstdint>

namespace xworld {

uint64_t HashGame(const Game& game) {
  Hasher hasher;
  const auto add_motion = [&hasher](const auto& bodies, int i) {
    hasher.Add(bodies.position.x[i], bodies.position.y[i], bodies.position.z[i]);
    hasher.Add(bodies.velocity.x[i], bodies.velocity.y[i], bodies.velocity.z[i]);
  };
  const Settings& s = game.settings;
  hasher.Add(s.max_frames, s.rivals, s.meteor_interval, s.min_meteor_interval, s.shake, s.tag,
             s.weather, s.extra, s.reward_progress, s.reward_contact, s.reward_fall);
  for (int i = 0; i < s.players; ++i) {
    const Player& player = game.players[i];
    const Record& record = player.record;
    hasher.Add(game.seed, player.score, game.frame, game.origin_slab, game.window_start,
               game.IsPresent(i) ? player.boost_cooldown : 0, game.meteor_count,
               game.meteors_spawned, game.next_spawn_frame, player.contacts, record.last_contact,
               record.last_contact_frame, record.sank, player.ending);
    if (s.players > 1) {
      hasher.Add(s.reward_place, record.last_frame, record.place, record.grid_slot);
    }
  }
  if (s.reward_counted != Terms{} || s.cost != Terms{}) {
    for (int term = 0; term < kTermCount; ++term) hasher.Add(s.reward_counted[term], s.cost[term]);
  }
  if (const Physics& p = s.physics; p != Physics{}) {
    hasher.Add(p.gravity, p.power, p.grip, p.road_width, p.wind, p.action_delay);
    ForEach(game.PresentPlayers(), [&](int i) {
      for (const Controls& c : game.players[i].pending) {
        hasher.Add(c.steer, c.pedal, c.jump, c.boost);
      }
    });
  }
  const Cars& cars = game.cars;
  ForEach(game.Present(), [&](int i) {
    add_motion(cars, i);
    hasher.Add(cars.heading[i], cars.yaw_rate[i], cars.wobble[i], cars.lane[i], cars.cruise[i],
               cars.grounded[i]);
  });
  for (int i = 0; i < game.meteor_count; ++i) add_motion(game.meteors, i);
  for (int32_t slab = game.window_start; slab < game.window_start + kWindowSlabs; ++slab) {
    const int cell = Road::Cell(slab);
    if (game.road.damage[cell] != 0 || game.road.age[cell] != 0) {
      hasher.Add(slab, game.road.damage[cell], game.road.age[cell]);
    }
  }
  return hasher.hash();
}

}  // namespace xworld
