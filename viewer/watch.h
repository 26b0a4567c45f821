// Watching a replay in a window.

#ifndef XWORLD_VIEWER_WATCH_H_
#define XWORLD_VIEWER_WATCH_H_

#include "absl/status/status.h"
#include "base/thread_pool.h"
#include "configs/config.h"
#include "replay/playback.h"

namespace xworld::viewer {

// Plays from `frame`, following `player`, and returns when the user quits.
absl::Status Watch(Playback& playback, int frame, int player, const Config::Camera& camera,
                   ThreadPool& pool);

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_WATCH_H_
