#include "web/local/drive_server.h"

#include <mutex>

#include "base/status.h"
#include "web/local/page_server.h"

namespace xworld::web {

absl::StatusOr<std::optional<v1::EpisodeRecord>> ServeDrive(const viewer::DriveOptions& options,
                                                            const page::Showing& showing) {
  PageServer server;
  viewer::Drive drive(options);
  XW_RETURN_IF_ERROR(drive.Start());
  std::mutex mutex;
  server.Post("/api/drive", [&](const Request& request) -> absl::StatusOr<Reply> {
    XW_ASSIGN_OR_RETURN(const int64_t action, request.Number("action", DiscreteAction(0, 0)));
    XW_ASSIGN_OR_RETURN(const int64_t frames, request.Number("frames", 1));
    XW_RETURN_IF_ERROR(CheckRange("action", action, 0, kDiscreteActions - 1));
    XW_RETURN_IF_ERROR(CheckRange("frames", frames, 1, kFramesPerSecond));
    const std::scoped_lock lock(mutex);
    drive.Play(static_cast<int32_t>(action), static_cast<int>(frames));
    if (drive.state().finished()) server.Stop();
    return Reply::Json(drive.state());
  });
  server.Post("/api/finish", [&](const Request&) {
    const std::scoped_lock lock(mutex);
    drive.Finish();
    server.Stop();
    return Reply::Json(drive.state());
  });
  XW_RETURN_IF_ERROR(server.Run([&] {
    const std::scoped_lock lock(mutex);
    page::Showing with_drive = showing;
    *with_drive.mutable_drive() = drive.state();
    return with_drive;
  }));
  drive.Finish();
  return drive.result();
}

}  // namespace xworld::web
