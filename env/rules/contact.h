// Contacts between cars, and between cars and meteors.

#ifndef XWORLD_ENV_RULES_CONTACT_H_
#define XWORLD_ENV_RULES_CONTACT_H_

#include <cstdint>

#include "env/rules/game.h"

namespace xworld {

// Which pairs may be touching. A caller that has ruled some out saves the search for them.
struct Suspects {
  bool cars = true;
  uint64_t meteors = ~uint64_t{0};  // One bit for each meteor.
};

// Finds the touching pairs, then resolves them in the rules' order.
void ResolveContacts(Game& game, const FrameStart& start, Suspects suspects = {});

}  // namespace xworld

#endif  // XWORLD_ENV_RULES_CONTACT_H_
