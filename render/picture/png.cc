#include "render/picture/png.h"

#include <png.h>

#include "absl/strings/str_cat.h"

namespace xworld::render {

absl::StatusOr<std::string> EncodePng(const Image& image) {
  png_image png = {.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&png, file.data(), &size, 0, image.pixels.data(), 0, nullptr) ==
      0) {
    return absl::InternalError(absl::StrCat("cannot make a PNG: ", png.message));
  }
  file.resize(size);
  return file;
}

}  // namespace xworld::render
