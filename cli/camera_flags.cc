#include "cli/camera_flags.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/status.h"
#include "render/picture/photographer.h"

namespace xworld::cli {

void CameraFlags::AddTo(Flags& flags) {
  flags.Add({"--size", "WxH", "The picture's width and height, each from 16 to 4096"}, size);
  flags.Add({"--view", "NAME", "chase, driver or top"}, view);
  size_given = flags.Given("--size");
}

absl::StatusOr<Config::Camera> CameraFlags::Camera() const {
  const std::pair<std::string, std::string> sides =
      absl::StrSplit(size, absl::MaxSplits(absl::ByAnyChar("xX"), 1));
  int width = 0;
  int height = 0;
  if (!absl::SimpleAtoi(sides.first, &width) || !absl::SimpleAtoi(sides.second, &height)) {
    return Invalid("--size must be like 640x360, but is ", size);
  }
  Config::Camera::View chosen;
  if (!Config::Camera::View_Parse(absl::AsciiStrToUpper(view), &chosen)) {
    return Invalid("--view must be chase, driver or top, but is ", view);
  }
  Config::Camera camera = DefaultConfig().camera();
  camera.set_width(width);
  camera.set_height(height);
  camera.set_view(chosen);
  XW_RETURN_IF_ERROR(Within("--size", render::CheckPictureCamera(camera)));
  return camera;
}

absl::Status CameraFlags::ApplyTo(page::Showing& showing) const {
  XW_ASSIGN_OR_RETURN(const Config::Camera camera, Camera());
  showing.set_view(camera.view());
  if (size_given()) {
    showing.set_width(camera.width());
    showing.set_height(camera.height());
  }
  return absl::OkStatus();
}

}  // namespace xworld::cli
