// The server of `xworld play`. Its page sends the person's actions, and draws what comes back.

#ifndef XWORLD_WEB_LOCAL_DRIVE_SERVER_H_
#define XWORLD_WEB_LOCAL_DRIVE_SERVER_H_

#include <optional>

#include "absl/status/statusor.h"
#include "viewer/drive.h"

namespace xworld::web {

// Serves until the episode ends or the person quits, and saves the replay. Returns its outcome, or
// nothing if no frame was driven. `showing` has the page's view and size.
absl::StatusOr<std::optional<v1::EpisodeRecord>> ServeDrive(const viewer::DriveOptions& options,
                                                            const page::Showing& showing);

}  // namespace xworld::web

#endif  // XWORLD_WEB_LOCAL_DRIVE_SERVER_H_
