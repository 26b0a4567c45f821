// Draws a batch's pictures for people, and keeps the renderer for the next call.

#ifndef XWORLD_RPC_SERVICE_BATCH_PICTURES_H_
#define XWORLD_RPC_SERVICE_BATCH_PICTURES_H_

#include <memory>
#include <string>

#include "rpc/host/host.h"
#include "rpc/service/answer.h"

namespace xworld {

// Returns the config's camera with the size and the view that a call asks for.
Config::Camera CameraOf(const auto& call, const Config& config) {
  Config::Camera camera = config.camera();
  camera.set_width(call.width());
  camera.set_height(call.height());
  camera.set_view(call.view());
  return camera;
}

// Refuses a camera that pictures cannot have, and more pictures than one call may give.
absl::StatusOr<Quota::Share> ReservePictures(const Config::Camera& camera, int64_t count,
                                             Host& host);

class BatchPictures {
 public:
  absl::Status Render(const v1::RenderRequest& call, Engine& engine, Host& host, Answer& answer);

 private:
  Quota::Share canvas_;
  std::unique_ptr<PixelSource> renderer_;
  std::string renderer_camera_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_BATCH_PICTURES_H_
