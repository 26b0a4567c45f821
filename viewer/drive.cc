#include "viewer/drive.h"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <memory>

#include "base/file.h"
#include "base/status.h"
#include "configs/loader.h"
#include "env/batch/engine.h"
#include "env/batch/state.h"
#include "env/simd/dispatch.h"
#include "replay/playback.h"
#include "replay/recorder.h"
#include "replay/verify.h"
#include "viewer/cockpit.h"

namespace xworld::viewer {
namespace {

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

absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const Start& start, ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(Config config, LoadConfig(start.config));
  config.set_frame_skip(1);
  config.set_action(Config::DISCRETE);
  XW_ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine,
                      Engine::Create({.config = ReadAs(config), .autoreset = v1::DISABLED}, pool));
  if (!start.replay.empty()) {
    const absl::StatusOr<v1::GameState> state = StateInReplay(start.replay, start.frame);
    XW_RETURN_IF_ERROR(Within(start.replay, state.status()));
    XW_RETURN_IF_ERROR(engine->SetState(kAllGames, std::array{&*state}));
  } else if (start.seeded) {
    Timestep unused(engine->spec());
    XW_RETURN_IF_ERROR(engine->Reset(kAllGames, std::array{start.seed}, unused));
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

}  // namespace

absl::Status DriveAndSave(const Start& start, const Config::Camera& camera, const std::string& out,
                          absl::FunctionRef<void(const v1::EpisodeRecord&)> saved) {
  XW_RETURN_IF_ERROR(CheckCanSave(out));
  ThreadPool pool(1);
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine, MakeEngine(start, pool));
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Recorder> recorder,
                      Recorder::Start(*engine, kAllGames, kMaxReplayMebibytes << 20));
  return Drive(*engine, camera, pool, [&] {
    recorder->Stop();
    const v1::Recordings recordings = recorder->Fetch(0);
    if (recordings.files().empty()) return absl::OkStatus();  // Nothing was driven.
    XW_RETURN_IF_ERROR(WriteFile(out, recordings.files(0).data()));
    saved(Outcome::Of(engine->game(0)).ToRecord());
    return absl::OkStatus();
  });
}

}  // namespace xworld::viewer
