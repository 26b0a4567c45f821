// xworld play

#include <unistd.h>

#include <array>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "cli/camera_flags.h"
#include "cli/command.h"
#include "cli/media/cockpit.h"
#include "cli/replay_text.h"
#include "configs/file.h"
#include "configs/loader.h"
#include "configs/status.h"
#include "env/dispatch.h"
#include "env/engine.h"
#include "env/state.h"
#include "replay/playback.h"
#include "replay/recorder.h"
#include "replay/verify.h"

namespace xworld::cli {
namespace {

struct Options {
  std::string config = "normal";
  uint64_t seed = 0;
  bool seeded = false;
  std::string from;
  int frame = -1;
  std::string out;
  CameraFlags camera;
};

absl::StatusOr<v1::GameState> StateInReplay(const std::string& path, int frame) {
  XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Read(path));
  if (const v1::Verdict verdict = Verify(replay, kernels); !verdict.verified()) {
    return Invalid(verdict.problem());
  }
  if (frame < 0) frame = replay.first_frame();
  const bool ended = replay.message().outcome().ending() != v1::RUNNING;
  XW_RETURN_IF_ERROR(
      CheckRange("--frame", frame, replay.first_frame(), replay.last_frame() - int{ended}));
  return ExportState(Playback(replay, kernels).Seek(frame), replay.config());
}

absl::StatusOr<std::unique_ptr<Engine>> Start(const Options& options, ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(Config config, LoadConfig(options.config));
  config.set_frame_skip(1);
  config.set_action(Config::DISCRETE);
  XW_ASSIGN_OR_RETURN(
      std::unique_ptr<Engine> engine,
      Engine::Create({.config = WithoutPixels(config), .autoreset = v1::DISABLED}, pool));
  if (!options.from.empty()) {
    const absl::StatusOr<v1::GameState> state = StateInReplay(options.from, options.frame);
    XW_RETURN_IF_ERROR(Within(options.from, state.status()));
    XW_RETURN_IF_ERROR(engine->SetState(kAllGames, std::array{&*state}));
  } else if (options.seeded) {
    Timestep unused(engine->spec());
    XW_RETURN_IF_ERROR(engine->Reset(kAllGames, std::array{options.seed}, unused));
  }
  return engine;
}

// Before the drive, so that none is lost.
absl::Status CheckCanSave(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return Invalid(path, " exists; choose another --out");
  const std::string folder = std::filesystem::absolute(path).parent_path();
  if (access(folder.c_str(), W_OK) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write " + path);
}

absl::Status Play(Options options) {
  if (options.out.empty()) {
    options.out = absl::FormatTime("drive-%Y%m%d-%H%M%S.xwr", absl::Now(), absl::LocalTimeZone());
  }
  XW_RETURN_IF_ERROR(CheckCanSave(options.out));
  XW_ASSIGN_OR_RETURN(const Config::Camera camera, options.camera.Camera());
  ThreadPool pool(1);
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine, Start(options, pool));
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Recorder> recorder,
                      Recorder::Start(*engine, kAllGames, kMaxReplayMebibytes << 20));
  return Drive(*engine, camera, pool, [&] {
    recorder->Stop();
    const v1::Recordings recordings = recorder->Fetch(0);
    if (recordings.files().empty()) return absl::OkStatus();  // Nothing was driven.
    XW_RETURN_IF_ERROR(WriteFile(options.out, recordings.files(0).data()));
    std::cout << Describe(Outcome::Of(engine->game(0)).ToRecord()) << "\nsaved " << options.out
              << "\n"
              << std::flush;
    return absl::OkStatus();
  });
}

}  // namespace

Run DefinePlay(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.AddConfig(options->config);
  flags.Add({"--episode-seed", "S", "Drive this episode, instead of a new one"}, options->seed);
  flags.Add({"--replay", "FILE", "Take over in this replay"}, options->from);
  flags.Add({"--frame", "N", "The frame where you take over. Default: its first"}, options->frame,
            0, kMaxFramesLimit);
  flags.Add({"--out", "FILE", "The new replay. Default: drive-DATE-TIME.xwr"}, options->out);
  options->camera.AddTo(flags);
  return [options, seeded = flags.Given("--episode-seed"), configured = flags.Given("--config")] {
    options->seeded = seeded();
    if (options->from.empty() && options->frame >= 0) return Invalid("--frame needs --replay");
    if (!options->from.empty() && (seeded() || configured())) {
      return Invalid("--replay fixes the config and the seed; leave those flags out");
    }
    return Play(*options);
  };
}

}  // namespace xworld::cli
