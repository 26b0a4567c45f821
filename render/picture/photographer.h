// Pictures for people, of a batch or of one game at a time.

#ifndef XWORLD_RENDER_PICTURE_PHOTOGRAPHER_H_
#define XWORLD_RENDER_PICTURE_PHOTOGRAPHER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "base/thread_pool.h"
#include "configs/config.h"
#include "env/batch/pixel_source.h"

namespace xworld::render {

// Refuses a size or view that pictures for people cannot have.
absl::Status CheckPictureCamera(const Config::Camera& camera);

// RGB pictures for people, of the camera's size and view. Without OpenGL, and unless a
// device was asked for, they are the CPU's plain ones, and the spec's `fallback` says why.
absl::StatusOr<std::unique_ptr<PixelSource>> MakePictureRenderer(Config::Camera camera,
                                                                 ThreadPool& pool);

// RGB, with the top row first.
struct Image {
  int width;
  int height;
  std::span<const uint8_t> pixels;
};

class Photographer {
 public:
  // Chooses its renderer the way MakePictureRenderer() does.
  static absl::StatusOr<Photographer> Create(const Config::Camera& camera, ThreadPool& pool);

  const v1::PixelSpec& spec() const { return source_->spec(); }

  // The image holds until the next call.
  absl::StatusOr<Image> Shoot(const Game& game, int player, const AllControls* pressed = nullptr);

 private:
  int width_ = 0;
  int height_ = 0;
  std::unique_ptr<PixelSource> source_;
  std::vector<uint8_t> pixels_;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_PICTURE_PHOTOGRAPHER_H_
