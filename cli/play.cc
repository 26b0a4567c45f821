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
#include "web/local/drive_server.h"

namespace xworld::cli {
namespace {

struct Options {
  viewer::DriveOptions drive;
  CameraFlags camera;
};

absl::Status Play(Options options) {
  std::string& out = options.drive.out;
  if (out.empty()) {
    out = absl::FormatTime("drive-%Y%m%d-%H%M%S.xwr", absl::Now(), absl::LocalTimeZone());
  }
  page::Showing showing;
  XW_RETURN_IF_ERROR(options.camera.ApplyTo(showing));
  XW_ASSIGN_OR_RETURN(const auto outcome, web::ServeDrive(options.drive, showing));
  std::cout << (outcome ? Describe(*outcome) + "\nsaved " + out : "nothing was driven") << "\n";
  return absl::OkStatus();
}

}  // namespace

Run DefinePlay(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.AddConfig(options->drive.config);
  flags.Add({"--opponents", "NAME[,NAME]", "Race these: .xww or .onnx files, or " + AgentNames()},
            options->drive.opponents);
  flags.Add({"--episode-seed", "S", "Drive this episode, instead of a new one"},
            options->drive.seed);
  flags.Add({"--replay", "FILE", "Take over in this replay"}, options->drive.replay);
  flags.Add({"--frame", "N", "The frame where you take over. Default: its first"},
            options->drive.frame, 0, kMaxFramesLimit);
  flags.Add({"--out", "FILE", "The new replay. Default: drive-DATE-TIME.xwr"}, options->drive.out);
  options->camera.AddTo(flags);
  return [options, seeded = flags.Given("--episode-seed"), configured = flags.Given("--config")] {
    options->drive.seeded = seeded();
    if (options->drive.replay.empty() && options->drive.frame >= 0) {
      return Invalid("--frame needs --replay");
    }
    if (!options->drive.replay.empty() && (seeded() || configured())) {
      return Invalid("--replay fixes the config and the seed; leave those flags out");
    }
    return Play(*options);
  };
}

}  // namespace xworld::cli
