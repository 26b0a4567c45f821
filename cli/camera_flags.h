// The flags that choose a picture's size and view.

#ifndef XWORLD_CLI_CAMERA_FLAGS_H_
#define XWORLD_CLI_CAMERA_FLAGS_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "configs/config.h"
#include "viewer/page/showing.pb.h"

namespace xworld::cli {

struct CameraFlags {
  void AddTo(Flags& flags);
  absl::StatusOr<Config::Camera> Camera() const;
  // Sets a page's view, and its picture's size if the user has given one.
  absl::Status ApplyTo(page::Showing& showing) const;

  std::string size = "640x360";
  std::string view = "chase";
  std::function<bool()> size_given;
};

}  // namespace xworld::cli

#endif  // XWORLD_CLI_CAMERA_FLAGS_H_
