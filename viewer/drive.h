// A person's episode, from its start to its saved replay.

#ifndef XWORLD_VIEWER_DRIVE_H_
#define XWORLD_VIEWER_DRIVE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "replay/recorder.h"
#include "rpc/host/host.h"
#include "viewer/paced_opponents.h"
#include "viewer/page/showing.pb.h"

namespace xworld::viewer {

struct DriveOptions {
  std::string config = "normal";
  uint64_t seed = 0;
  bool seeded = false;                 // Without a seed, the episode is a new one.
  std::string replay;                  // If this is given, the drive takes over in it.
  int frame = -1;                      // By default the drive takes over on the first frame.
  std::vector<std::string> opponents;  // These agents drive all players but the first.
  std::string out;                     // The replay is saved in this new file.
};

class Drive {
 public:
  explicit Drive(DriveOptions options) : options_(std::move(options)) {}

  // Must succeed before any other call. It refuses whatever would keep the drive from being saved.
  absl::Status Start();

  // Holds a discrete action for some frames. Finishes if the episode ends or an opponent fails.
  void Play(int32_t action, int frames);

  // Saves the replay, if a frame was driven. After this, Play() and Finish() do nothing.
  void Finish();

  const page::Showing::Drive& state() const { return state_; }

  // A finished drive has its failure, its outcome, or nothing if no frame was driven.
  const absl::StatusOr<std::optional<v1::EpisodeRecord>>& result() const { return result_; }

 private:
  // Shows the frame that `actions` lead to from `before`, or `before` itself if there are none.
  void ShowFrame(const Game& before, const std::string& actions);

  const DriveOptions options_;
  Host host_{{.threads = 1, .allow_onnx = true}};
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<PacedOpponents> opponents_;
  std::unique_ptr<Recorder> recorder_;
  page::Showing::Drive state_;
  absl::StatusOr<std::optional<v1::EpisodeRecord>> result_ = std::nullopt;
};

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_DRIVE_H_
