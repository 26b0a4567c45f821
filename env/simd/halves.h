// Floats as IEEE halves, rounded to nearest even.

#ifndef XWORLD_ENV_SIMD_HALVES_H_
#define XWORLD_ENV_SIMD_HALVES_H_

#include <span>

namespace xworld {

// Writes two bytes for each value.
void ToHalves(std::span<const float> values, char* halves);

void RoundToHalves(std::span<float> values);

}  // namespace xworld

#endif  // XWORLD_ENV_SIMD_HALVES_H_
