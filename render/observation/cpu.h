// Pixel observations in SIMD on the CPU, with the same bytes on every target.

#ifndef XWORLD_RENDER_OBSERVATION_CPU_H_
#define XWORLD_RENDER_OBSERVATION_CPU_H_

#include <memory>
#include <string_view>

#include "base/thread_pool.h"
#include "env/batch/pixel_source.h"
#include "render/camera.h"

namespace xworld::render {

// `fallback` is why it stands in for OpenGL, if it does.
std::unique_ptr<PixelSource> MakeCpuRenderer(const Camera& camera, ThreadPool& pool,
                                             std::string_view fallback = "");

}  // namespace xworld::render

#endif  // XWORLD_RENDER_OBSERVATION_CPU_H_
