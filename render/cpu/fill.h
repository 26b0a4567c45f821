// Casts eight rays at a time within each shape's rectangle.

#ifndef XWORLD_RENDER_CPU_FILL_H_
#define XWORLD_RENDER_CPU_FILL_H_

#include <cstdint>
#include <span>

#include "render/shapes.h"

namespace xworld::render {

// Raises `keys`, whose rows are KeyStride() apart, to those of the shapes.
void Fill(std::span<const Shape> shapes, const Lens& lens, int32_t* keys);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_CPU_FILL_H_
