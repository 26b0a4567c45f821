// Draws over the picture what an agent sees of a game.

#ifndef XWORLD_VIEWER_PAGE_SIGHT_H_
#define XWORLD_VIEWER_PAGE_SIGHT_H_

#include <cstdint>

#include "env/rules/game.h"
#include "render/picture/mesh.h"

namespace xworld::page {

enum class Senses : uint8_t { kTrueState, kPixels, kState0, kState1, kObjects, kUnexplained };

// Lays the agent's lanes on the road, and marks the bodies nearby that its observation leaves out.
void AddSight(const Game& game, int player, Senses senses, int max_objects,
              const render::Lens& lens, render::Mesh& mesh);

}  // namespace xworld::page

#endif  // XWORLD_VIEWER_PAGE_SIGHT_H_
