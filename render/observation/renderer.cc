#include "render/observation/renderer.h"

#include <utility>

#include "base/status.h"
#include "render/observation/cpu.h"
#include "render/observation/gl.h"

namespace xworld::render {

absl::StatusOr<std::unique_ptr<Engine>> CreateEngine(const EngineOptions& options,
                                                     ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(options.config));
  if (!HasPixels(config.observation())) return Engine::Create(options, pool);
  absl::StatusOr<std::unique_ptr<PixelSource>> camera =
      config.camera().renderer() == Camera::GL ? MakeGlRenderer(config.camera(), pool)
                                               : MakeCpuRenderer(config.camera(), pool);
  XW_RETURN_IF_ERROR(Within("config: camera.renderer is gl", camera.status()));
  return Engine::Create(options, pool, *std::move(camera));
}

}  // namespace xworld::render
