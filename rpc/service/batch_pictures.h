// Draws a batch's pictures for people, and keeps the renderer for the next call.

#ifndef XWORLD_RPC_SERVICE_BATCH_PICTURES_H_
#define XWORLD_RPC_SERVICE_BATCH_PICTURES_H_

#include <memory>
#include <string>

#include "rpc/host/host.h"
#include "rpc/service/answer.h"

namespace xworld {

class BatchPictures {
 public:
  absl::Status Render(const v1::RenderRequest& call, Engine& engine, Host& host, Answer& answer);

 private:
  Quota::Share canvas_;
  std::unique_ptr<PixelSource> painter_;
  std::string painter_camera_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_BATCH_PICTURES_H_
