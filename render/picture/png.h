// An image as a PNG file.

#ifndef XWORLD_RENDER_PICTURE_PNG_H_
#define XWORLD_RENDER_PICTURE_PNG_H_

#include <string>

#include "absl/status/statusor.h"
#include "render/picture/photographer.h"

namespace xworld::render {

absl::StatusOr<std::string> EncodePng(const Image& image);

}  // namespace xworld::render

#endif  // XWORLD_RENDER_PICTURE_PNG_H_
