#include "rpc/service/batch_pictures.h"

#include "absl/log/log.h"
#include "base/status.h"
#include "render/picture/photographer.h"

namespace xworld {
namespace {

constexpr int64_t kMaxPictureBytesPerCall = 1 << 30;

}  // namespace

absl::StatusOr<Quota::Share> ReservePictures(const Config::Camera& camera, int64_t count,
                                             Host& host) {
  XW_RETURN_IF_ERROR(render::CheckPictureCamera(camera));
  const int64_t bytes = int64_t{3} * camera.width() * camera.height();
  if (count > kMaxPictureBytesPerCall / bytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "one call can render at most ", kMaxPictureBytesPerCall / bytes, " pictures of this size"));
  }
  return host.Reserve({.bytes = count * bytes});
}

absl::Status BatchPictures::Render(const v1::RenderRequest& call, Engine& engine, Host& host,
                                   Answer& answer) {
  const Config::Camera camera = CameraOf(call, engine.spec().config());
  const Games games = GamesOf(call);
  const int64_t count = Count(games, engine.spec());
  XW_ASSIGN_OR_RETURN(answer.memory, ReservePictures(camera, count, host));
  const int64_t area = int64_t{call.width()} * call.height();
  const int64_t bytes = 3 * area;
  if (camera.SerializeAsString() != renderer_camera_) {
    XW_ASSIGN_OR_RETURN(Quota::Share canvas, host.Reserve({.canvas_pixels = area}));
    XW_ASSIGN_OR_RETURN(renderer_, render::MakePictureRenderer(camera, host.pool));
    LOG_FIRST_N(INFO, 1) << "pictures are drawn by " << renderer_->spec().renderer();
    canvas_ = std::move(canvas);
    renderer_camera_ = camera.SerializeAsString();
  }
  v1::Pictures& pictures = *answer.response.mutable_pictures();
  *pictures.mutable_spec() = renderer_->spec();
  pictures.mutable_pixels()->resize(count * bytes);
  return engine.Draw(games, call.player(), *renderer_,
                     reinterpret_cast<uint8_t*>(pictures.mutable_pixels()->data()), bytes);
}

}  // namespace xworld
