// What there is to see in a game. Renderers draw this, and never look at the engine's arrays.

#ifndef XWORLD_RENDER_SCENE_H_
#define XWORLD_RENDER_SCENE_H_

#include <array>
#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "env/rules/arithmetic.h"
#include "env/rules/game.h"

namespace xworld::render {

// A car's body, from its position, in fm.
inline constexpr float kCarRear = -1.6f;
inline constexpr float kCarFront = 1.55f;
inline constexpr float kCarHalfWidth = 1.2f;
inline constexpr float kCarHeight = 0.7f;

// It follows one player, and every z is relative to that one's.
struct Scene {
  struct Slab {
    bool Broken() const { return broken_frames >= 0; }
    bool Carries() const { return broken_frames <= kShakeFrames; }
    float FallFrames() const { return static_cast<float>(broken_frames - kShakeFrames); }
    // The height of its top.
    float Top(float gravity) const {
      return Carries() ? 0 : -gravity / 2 * FallFrames() * FallFrames();
    }

    float wear;         // Its share of the damage that breaks it.
    int broken_frames;  // -1 while it is whole.
    bool strong;
  };

  struct Car {
    Vec3 Right() const { return {heading.cos, 0, -heading.sin}; }
    Vec3 Forward() const { return {heading.sin, 0, heading.cos}; }

    Vec3 position;
    Vec3 velocity;
    Direction heading;
    int number;         // The game's.
    float boost_power;  // From 1 when its boost fires to 0 when that has burnt out.
  };

  struct Meteor {
    Vec3 position;
    Vec3 velocity;
  };

  // Something fell into the sea.
  struct Splash {
    Vec3 position;
    int frames_ago;
  };

  const Car& player() const { return cars.front(); }
  float SlabStart(int slab) const { return road_start + kSlabLength * static_cast<float>(slab); }

  // Whether there is road to stand on, or to cast a shadow on, at `z`.
  bool RoadAt(float z) const;

  Physics physics;
  int32_t first_slab;  // The index of slabs[0].
  float road_start;
  std::array<Slab, kWindowSlabs> slabs;
  int players;  // The cars with lower numbers are theirs.
  absl::InlinedVector<Car, kMaxCars> cars;
  absl::InlinedVector<Meteor, kMaxMeteors> meteors;
  absl::InlinedVector<Splash, kRecentSplashes> splashes;

  bool rain;
  int32_t frame;
  double score;
  double true_z;  // The player's.
  float speed;
  float boost_charge;        // From 0 when it fires to 1 when it is ready.
  int place;                 // Its final one, or else by where the cars are now.
  int frames_since_contact;  // The player's; -1 if it has had none.
  std::optional<Controls> pressed;
};

// In place of a player that has been removed, it follows the leader.
Scene MakeScene(const Game& game, int player, const AllControls* pressed = nullptr);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_SCENE_H_
