// Watching a replay in a window.

#ifndef XWORLD_CLI_MEDIA_VIEWER_H_
#define XWORLD_CLI_MEDIA_VIEWER_H_

#include "absl/status/status.h"
#include "configs/config.h"
#include "env/thread_pool.h"
#include "replay/playback.h"

namespace xworld::cli {

// Plays from `frame`, and returns when the user quits.
absl::Status Watch(const Replay& replay, Playback& playback, int frame,
                   const Config::Camera& camera, ThreadPool& pool);

}  // namespace xworld::cli

#endif  // XWORLD_CLI_MEDIA_VIEWER_H_
