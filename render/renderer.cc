#include "render/renderer.h"

#include <utility>

#include "configs/status.h"
#include "render/cpu/renderer.h"
#include "render/gl/renderers.h"

namespace xworld::render {

absl::StatusOr<std::unique_ptr<Engine>> CreateEngine(const EngineOptions& options,
                                                     ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(options.config));
  if (config.observation() == Config::STATE) return Engine::Create(options, pool);
  absl::StatusOr<std::unique_ptr<PixelSource>> camera =
      config.camera().renderer() == Camera::GL ? MakeGlRenderer(config.camera(), pool)
                                               : MakeCpuRenderer(config.camera(), pool);
  XW_RETURN_IF_ERROR(Within("config: camera.renderer is gl", camera.status()));
  return Engine::Create(options, pool, *std::move(camera));
}

absl::Status CheckPictureCamera(const Camera& camera) {
  XW_RETURN_IF_ERROR(
      CheckRange("the picture's width", camera.width(), kMinPictureSide, kMaxPictureSide));
  XW_RETURN_IF_ERROR(
      CheckRange("the picture's height", camera.height(), kMinPictureSide, kMaxPictureSide));
  if (!Camera::View_IsValid(camera.view())) return Invalid("view ", camera.view(), " is unknown");
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<PixelSource>> MakePictureRenderer(Camera camera, ThreadPool& pool) {
  XW_RETURN_IF_ERROR(CheckPictureCamera(camera));
  camera.clear_channels();
  camera.add_channels(Camera::RGB);
  absl::StatusOr<std::unique_ptr<PixelSource>> painter = MakeGlPainter(camera);
  if (painter.ok() || absl::IsInvalidArgument(painter.status())) return painter;
  return MakeCpuRenderer(camera, pool, painter.status().message());
}

}  // namespace xworld::render
