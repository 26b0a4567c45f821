// xworld play

#include <iostream>
#include <memory>
#include <string>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "agents/registry.h"
#include "base/status.h"
#include "cli/camera_flags.h"
#include "cli/command.h"
#include "cli/replay_text.h"
#include "viewer/drive.h"

namespace xworld::cli {
namespace {

struct Options {
  viewer::Start start;
  std::string out;
  CameraFlags camera;
};

absl::Status Play(Options options) {
  if (options.out.empty()) {
    options.out = absl::FormatTime("drive-%Y%m%d-%H%M%S.xwr", absl::Now(), absl::LocalTimeZone());
  }
  XW_ASSIGN_OR_RETURN(const Config::Camera camera, options.camera.Camera());
  return viewer::DriveAndSave(
      options.start, camera, options.out, [&](const v1::EpisodeRecord& outcome) {
        std::cout << Describe(outcome) << "\nsaved " << options.out << "\n" << std::flush;
      });
}

}  // namespace

Run DefinePlay(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.AddConfig(options->start.config);
  flags.Add({"--opponents", "NAME[,NAME]", "Race these: .xww or .onnx files, or " + AgentNames()},
            options->start.opponents);
  flags.Add({"--episode-seed", "S", "Drive this episode, instead of a new one"},
            options->start.seed);
  flags.Add({"--replay", "FILE", "Take over in this replay"}, options->start.replay);
  flags.Add({"--frame", "N", "The frame where you take over. Default: its first"},
            options->start.frame, 0, kMaxFramesLimit);
  flags.Add({"--out", "FILE", "The new replay. Default: drive-DATE-TIME.xwr"}, options->out);
  options->camera.AddTo(flags);
  return [options, seeded = flags.Given("--episode-seed"), configured = flags.Given("--config")] {
    options->start.seeded = seeded();
    if (options->start.replay.empty() && options->start.frame >= 0) {
      return Invalid("--frame needs --replay");
    }
    if (!options->start.replay.empty() && (seeded() || configured())) {
      return Invalid("--replay fixes the config and the seed; leave those flags out");
    }
    return Play(*options);
  };
}

}  // namespace xworld::cli
