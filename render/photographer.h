// Pictures for people of one game at a time.

#ifndef XWORLD_RENDER_PHOTOGRAPHER_H_
#define XWORLD_RENDER_PHOTOGRAPHER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "configs/config.h"
#include "env/pixel_source.h"
#include "env/thread_pool.h"

namespace xworld::render {

// RGB, with the top row first.
struct Image {
  int width;
  int height;
  std::span<const uint8_t> pixels;
};

class Photographer {
 public:
  // As MakePictureRenderer().
  static absl::StatusOr<Photographer> Create(const Config::Camera& camera, ThreadPool& pool);

  const v1::PixelSpec& spec() const { return source_->spec(); }

  // The image holds until the next call.
  absl::StatusOr<Image> Shoot(const Game& game);

 private:
  int width_ = 0;
  int height_ = 0;
  std::unique_ptr<PixelSource> source_;
  std::vector<uint8_t> pixels_;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_PHOTOGRAPHER_H_
