#include "render/picture/photographer.h"

#include "base/status.h"
#include "render/observation/cpu.h"
#include "render/picture/painter.h"

namespace xworld::render {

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

absl::StatusOr<Photographer> Photographer::Create(const Config::Camera& camera, ThreadPool& pool) {
  Photographer photographer;
  XW_ASSIGN_OR_RETURN(photographer.source_, MakePictureRenderer(camera, pool));
  photographer.width_ = camera.width();
  photographer.height_ = camera.height();
  photographer.pixels_.resize(size_t{3} * camera.width() * camera.height());
  return photographer;
}

absl::StatusOr<Image> Photographer::Shoot(const Game& game, int player,
                                          const AllControls* pressed) {
  const Shot shot = {&game, pixels_.data(), player, pressed};
  XW_RETURN_IF_ERROR(source_->Draw({&shot, 1}));
  return Image{width_, height_, pixels_};
}

}  // namespace xworld::render
