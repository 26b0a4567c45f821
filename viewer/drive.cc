#include "viewer/drive.h"

#include <unistd.h>

#include <array>
#include <filesystem>

#include "base/file.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/utf8.h"
#include "configs/loader.h"
#include "env/batch/state.h"
#include "replay/playback.h"
#include "replay/verify.h"
#include "viewer/html.h"
#include "viewer/page/packed_replay.h"

namespace xworld::viewer {
namespace {

absl::StatusOr<v1::GameState> StateInReplay(const std::string& path, int frame, int players) {
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Read(path));
  if (const v1::Verdict verdict = Verify(replay); !verdict.verified()) {
    return Invalid(verdict.problem());
  }
  if (replay.players() != players) {
    return Invalid("it has ", replay.players() - 1,
                   " other players, so --opponents must name as many");
  }
  if (frame < 0) frame = replay.first_frame();
  const int last = replay.LastFrameOf(0) - int{replay.EndingOf(0) != v1::RUNNING};
  XW_RETURN_IF_ERROR(CheckRange("--frame", frame, replay.first_frame(), last));
  return ExportState(Playback(replay.replay_view()).Seek(frame), replay.config());
}

absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const DriveOptions& drive, ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(Config config, LoadConfig(drive.config));
  config.set_frame_skip(1);
  config.set_action(Config::DISCRETE);
  const int players = static_cast<int>(drive.opponents.size()) + 1;
  XW_RETURN_IF_ERROR(CheckRange("the number of --opponents", players - 1, 0, kMaxPlayers - 1));
  if (players > 1) config.set_players(players);
  // An opponent may see pixels.
  const EngineOptions options = {
      .config = ReadAs(config, players > 1 ? Config::BOTH : Config::STATE),
      .autoreset = v1::DISABLED,
      .has_opponents = players > 1};
  XW_ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine, render::CreateEngine(options, pool));
  if (!drive.replay.empty()) {
    const absl::StatusOr<v1::GameState> state = StateInReplay(drive.replay, drive.frame, players);
    XW_RETURN_IF_ERROR(Within(drive.replay, state.status()));
    XW_RETURN_IF_ERROR(engine->SetState(kAllGames, std::array{&*state}));
  } else if (drive.seeded) {
    Timestep unused(engine->spec());
    XW_RETURN_IF_ERROR(engine->Reset(kAllGames, std::array{drive.seed}, unused));
  }
  return engine;
}

absl::Status CheckCanSave(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return Invalid(path, " exists; choose another --out");
  const std::string folder = std::filesystem::absolute(path).parent_path();
  if (access(folder.c_str(), W_OK) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write " + path);
}

// If `path` has been taken or its disk has filled up since the start, the drive is kept elsewhere.
absl::Status Save(const std::string& path, const std::string& file) {
  absl::Status saved = WriteFile(path, file);
  if (saved.ok()) return saved;
  const std::string spare =
      std::filesystem::temp_directory_path() / ("drive-" + NewSecret() + ".xwr");
  XW_RETURN_IF_ERROR(Within(saved.message(), WriteFile(spare, file)));
  return {saved.code(), absl::StrCat(saved.message(), "; the drive is saved as ", spare)};
}

}  // namespace

absl::Status Drive::Start() {
  XW_RETURN_IF_ERROR(CheckCanSave(options_.out));
  XW_ASSIGN_OR_RETURN(engine_, MakeEngine(options_, host_.pool));
  if (!options_.opponents.empty()) {
    opponents_ = std::make_unique<PacedOpponents>(*engine_, host_);
    XW_RETURN_IF_ERROR(opponents_->Load(options_.opponents));
    engine_->set_opponents(opponents_.get());
  }
  XW_ASSIGN_OR_RETURN(recorder_, Recorder::Start(*engine_, kAllGames, kMaxReplayMebibytes << 20));
  page::Showing::Replay& shown = *state_.mutable_replay();
  shown.set_title(AsUtf8(options_.out));
  shown.add_drivers("You");
  for (const std::string& name : options_.opponents) shown.add_drivers(AsUtf8(name));
  ShowFrame(engine_->game(0), "");
  return absl::OkStatus();
}

void Drive::ShowFrame(const Game& before, const std::string& actions) {
  const int frame = actions.empty() ? before.frame : before.frame + 1;
  const page::PackedReplay packed = {
      .label = {.start = before, .frame_skip = 1, .last_frame = frame},
      .file = actions,
      .actions = actions};
  state_.mutable_replay()->set_packed(packed.Pack());
}

void Drive::Play(int32_t action, int frames) {
  Timestep unused(engine_->spec());
  for (; frames > 0 && !state_.finished(); --frames) {
    const Game before = engine_->game(0);
    const absl::Status stepped =
        engine_->Step(kAllGames, AsBytes(std::array{action}), unused, nullptr);
    if (!stepped.ok()) result_ = stepped;
    if (!stepped.ok() || engine_->Over(0)) return Finish();
    std::string actions(1, static_cast<char>(action));
    for (int player = 1; player < before.PlayerCount(); ++player) {
      actions += static_cast<char>(opponents_->ActionOf(player));
    }
    ShowFrame(before, actions);
  }
}

void Drive::Finish() {
  if (state_.finished()) return;
  state_.set_finished(true);
  state_.mutable_replay()->clear_packed();
  recorder_->Stop();
  const v1::Recordings recordings = recorder_->Fetch(0);
  if (!recordings.files().empty()) {
    const std::string& file = recordings.files(0).data();
    const absl::Status saved = Save(options_.out, file);
    if (!saved.ok()) {
      result_ = saved;
    } else if (!result_.ok()) {
      result_ = Within("the drive so far is saved as " + options_.out, result_.status());
    } else {
      result_ = Outcome::Of(engine_->game(0)).ToRecord();
    }
    if (const absl::StatusOr<Replay> replay = Replay::Parse(file); replay.ok()) {
      state_.mutable_replay()->set_packed(PackForPage(*replay, file));
    }
  }
  state_.set_problem(AsUtf8(result_.status().message()));
}

}  // namespace xworld::viewer
