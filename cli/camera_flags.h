// The flags that choose a picture's size and view.

#ifndef XWORLD_CLI_CAMERA_FLAGS_H_
#define XWORLD_CLI_CAMERA_FLAGS_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "configs/config.h"

namespace xworld::cli {

struct CameraFlags {
  void AddTo(Flags& flags);
  absl::StatusOr<Config::Camera> Camera() const;

  std::string size = "640x360";
  std::string view = "chase";
};

}  // namespace xworld::cli

#endif  // XWORLD_CLI_CAMERA_FLAGS_H_
