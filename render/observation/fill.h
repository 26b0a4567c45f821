// Casts a vector of rays at a time within each shape's rectangle.

#ifndef XWORLD_RENDER_OBSERVATION_FILL_H_
#define XWORLD_RENDER_OBSERVATION_FILL_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "render/observation/shapes.h"

namespace xworld::render {

// Asks for memory to be brought into the cache, without waiting for it.
inline void Prefetch(std::span<const std::byte> memory) {
  for (size_t at = 0; at < memory.size(); at += 64) __builtin_prefetch(&memory[at]);
}

// Raises `keys`, whose rows are KeyStride() apart, to those of the shapes. Between shapes it
// prefetches `needed_next` bit by bit, which hides the wait for memory behind the arithmetic.
void Fill(std::span<const Shape> shapes, const Lens& lens, int32_t* keys,
          std::span<const std::byte> needed_next);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_FILL_H_
