// Videos, encoded by the ffmpeg program.

#ifndef XWORLD_VIEWER_VIDEO_H_
#define XWORLD_VIEWER_VIDEO_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "configs/config.h"
#include "render/picture/photographer.h"

namespace xworld::viewer {

// Returns the program that XWORLD_FFMPEG names, or else the one on PATH.
absl::StatusOr<std::string> FindFfmpeg();

// Writes an .mp4 or a .gif that lasts as long as the play from frame `from` to frame `to`, and ends
// on the latter. `shoot` draws a frame at the camera's size. The file appears whole or not at all.
absl::Status WriteVideo(const std::string& path, const Config::Camera& camera, int from, int to,
                        absl::FunctionRef<absl::StatusOr<render::Image>(int)> shoot);

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_VIDEO_H_
