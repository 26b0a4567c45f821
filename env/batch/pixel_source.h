// What the engine needs of a renderer.

#ifndef XWORLD_ENV_BATCH_PIXEL_SOURCE_H_
#define XWORLD_ENV_BATCH_PIXEL_SOURCE_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "env/rules/game.h"
#include "env/spec.pb.h"

namespace xworld {

// One picture to make: height x width x channels, with the top row first.
struct Shot {
  const Game* game;
  uint8_t* pixels;
  int player = 0;  // Whom it follows. In place of one that has been removed, it follows the leader.
  const AllControls* pressed = nullptr;  // A picture for people shows these controls.
};

class PixelSource {
 public:
  virtual ~PixelSource() = default;

  virtual const v1::PixelSpec& spec() const = 0;

  // A picture depends on its shot alone. Fails only if the graphics driver does.
  virtual absl::Status Draw(std::span<const Shot> shots) = 0;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_PIXEL_SOURCE_H_
