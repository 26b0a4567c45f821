#include "viewer/drive.h"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <memory>

#include "agents/registry.h"
#include "base/file.h"
#include "base/status.h"
#include "base/utf8.h"
#include "configs/loader.h"
#include "env/batch/engine.h"
#include "env/batch/state.h"
#include "replay/playback.h"
#include "replay/recorder.h"
#include "replay/verify.h"
#include "rpc/service/opponents.h"
#include "viewer/cockpit.h"

namespace xworld::viewer {
namespace {

// A person acts on every frame. Agents act at the usual frame skip, which they were made for.
class PacedOpponents final : public Opponents {
 public:
  PacedOpponents(Engine& engine, Host& host)
      : engine_(engine), hosted_(engine, host, DefaultConfig().frame_skip()) {}

  absl::Status Load(const std::vector<std::string>& names) {
    google::protobuf::RepeatedPtrField<v1::Agent> agents;
    for (const std::string& name : names) {
      XW_ASSIGN_OR_RETURN(const std::optional<std::string> file, ReadAgentFile(name));
      file ? agents.Add()->set_file(*file) : agents.Add()->set_name(AsUtf8(name));
    }
    return hosted_.Set(kAllGames, agents);
  }

  void Started(int32_t /*slot*/) override {}

  absl::StatusOr<std::string_view> Drive(std::span<const int32_t> slots) override {
    if (held_.empty() || engine_.game(0).frame % DefaultConfig().frame_skip() == 0) {
      XW_ASSIGN_OR_RETURN(held_, hosted_.Drive(slots));
    }
    return held_;
  }

 private:
  Engine& engine_;
  HostedOpponents hosted_;
  std::string_view held_;
};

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
  const v1::EpisodeRecord& outcome = replay.message().outcome();
  const bool ended = outcome.ending() != v1::RUNNING;
  const int last = ended && players > 1 ? outcome.players(0).last_frame() : replay.last_frame();
  XW_RETURN_IF_ERROR(CheckRange("--frame", frame, replay.first_frame(), last - int{ended}));
  return ExportState(Playback(replay.replay_view()).Seek(frame), replay.config());
}

absl::StatusOr<std::unique_ptr<Engine>> MakeEngine(const Start& start, ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(Config config, LoadConfig(start.config));
  config.set_frame_skip(1);
  config.set_action(Config::DISCRETE);
  const int players = static_cast<int>(start.opponents.size()) + 1;
  XW_RETURN_IF_ERROR(CheckRange("the number of --opponents", players - 1, 0, kMaxPlayers - 1));
  if (players > 1) config.set_players(players);
  // An opponent may see pixels.
  const EngineOptions options = {
      .config = ReadAs(config, players > 1 ? Config::BOTH : Config::STATE),
      .autoreset = v1::DISABLED,
      .has_opponents = players > 1};
  XW_ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine, render::CreateEngine(options, pool));
  if (!start.replay.empty()) {
    const absl::StatusOr<v1::GameState> state = StateInReplay(start.replay, start.frame, players);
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
  Host host({.threads = 1, .allow_onnx = true});
  ThreadPool& pool = host.pool;
  XW_ASSIGN_OR_RETURN(const std::unique_ptr<Engine> engine, MakeEngine(start, pool));
  PacedOpponents opponents(*engine, host);
  if (!start.opponents.empty()) {
    XW_RETURN_IF_ERROR(opponents.Load(start.opponents));
    engine->set_opponents(&opponents);
  }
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
