#include "render/photographer.h"

#include "configs/status.h"
#include "render/renderer.h"

namespace xworld::render {

absl::StatusOr<Photographer> Photographer::Create(const Config::Camera& camera, ThreadPool& pool) {
  Photographer photographer;
  XW_ASSIGN_OR_RETURN(photographer.source_, MakePictureRenderer(camera, pool));
  photographer.width_ = camera.width();
  photographer.height_ = camera.height();
  photographer.pixels_.resize(size_t{3} * camera.width() * camera.height());
  return photographer;
}

absl::StatusOr<Image> Photographer::Shoot(const Game& game) {
  const Shot shot = {&game, pixels_.data()};
  XW_RETURN_IF_ERROR(source_->Draw({&shot, 1}));
  return Image{width_, height_, pixels_};
}

}  // namespace xworld::render
