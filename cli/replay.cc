// xworld replay

#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/status.h"
#include "base/utf8.h"
#include "cli/camera_flags.h"
#include "cli/command.h"
#include "cli/crash_scenarios.h"
#include "cli/output.h"
#include "cli/replay_text.h"
#include "eval/report/audit.h"
#include "eval/run/replay_finder.h"
#include "render/picture/png.h"
#include "replay/playback.h"
#include "replay/verify.h"
#include "rpc/host/hosted_agent.h"
#include "viewer/explanation.h"
#include "viewer/html.h"
#include "viewer/video.h"
#include "web/local/page_server.h"

namespace xworld::cli {
namespace {

constexpr int kNotGiven = -1;

struct Options {
  ReplayQuery query;
  std::string png;
  std::string video;
  std::string html;
  bool window = false;
  std::vector<std::string> explain;
  std::string scenarios;
  int player = 0;
  int frame = kNotGiven;
  int from = kNotGiven;
  int to = kNotGiven;
  CameraFlags camera;
  int threads = AvailableCores();
  bool json = false;
};

// Unless the user has picked some of their replays, runs are checked as a whole too.
void Audit(const ReplayQuery& query, v1::Verdicts& verdicts) {
  if (query.agent.empty() && query.episode.empty()) AuditRuns(query.paths, verdicts);
}

absl::Status Problems(const v1::Verdicts& verdicts) {
  std::string problems;
  for (const v1::Verdict& verdict : verdicts.replays()) {
    if (!verdict.verified()) {
      absl::StrAppend(&problems, "\n", verdict.path(), ": ", verdict.problem());
    }
  }
  if (!problems.empty()) return Invalid("these replays do not verify:", problems);
  for (const v1::Verdicts::Run& run : verdicts.runs()) {
    if (!run.verified()) {
      return Invalid("the run in ", run.path(), " does not verify: ", run.finding());
    }
  }
  return absl::OkStatus();
}

absl::Status TooManyToShow(size_t replays) {
  return Invalid("there are ", replays, " replays; choose one with --episode");
}

// A page may be mailed, so it names no more of the user's folders than tells two files apart.
std::string FolderAndName(const std::filesystem::path& path) {
  return path.parent_path().filename() / path.filename();
}

absl::StatusOr<int> ChooseFrame(const Replay& replay, std::string_view flag, int given,
                                int otherwise) {
  if (given == kNotGiven) return otherwise;
  XW_RETURN_IF_ERROR(CheckRange(flag, given, replay.first_frame(), replay.last_frame()));
  return given;
}

absl::Status Draw(const Replay& replay, const v1::Verdict& verdict, const Options& options,
                  ThreadPool& pool) {
  const int first = replay.first_frame();
  const int last = replay.last_frame();
  XW_RETURN_IF_ERROR(CheckRange("--player", options.player, 0, replay.players() - 1));
  XW_ASSIGN_OR_RETURN(const Config::Camera camera, options.camera.Camera());
  XW_ASSIGN_OR_RETURN(const int frame, ChooseFrame(replay, "--frame", options.frame,
                                                   TellingFrame(verdict, options.player)));
  XW_ASSIGN_OR_RETURN(const int from, ChooseFrame(replay, "--from", options.from, first));
  XW_ASSIGN_OR_RETURN(const int to, ChooseFrame(replay, "--to", options.to, last));
  XW_ASSIGN_OR_RETURN(render::Photographer photographer,
                      render::Photographer::Create(camera, pool));
  if (const std::string& cause = photographer.spec().fallback(); !cause.empty()) {
    std::cerr << "xworld: drawing plain pictures on the CPU, because " << cause << "\n";
  }
  Playback playback(replay.replay_view());
  if (!options.video.empty()) {
    const auto shoot = [&](int at) {
      const AllControls pressed = playback.replay_view().ActionsBefore(at);
      return photographer.Shoot(playback.Seek(at), options.player, &pressed);
    };
    XW_RETURN_IF_ERROR(viewer::WriteVideo(options.video, camera, from, to, shoot));
    if (!options.json) {
      std::cout << "wrote frames " << from << " to " << to << " to " << options.video << "\n";
    }
  }
  if (!options.png.empty()) {
    XW_ASSIGN_OR_RETURN(const render::Image image,
                        photographer.Shoot(playback.Seek(frame), options.player));
    XW_ASSIGN_OR_RETURN(const std::string png, render::EncodePng(image));
    XW_RETURN_IF_ERROR(WriteFile(options.png, png, {.replace = true}));
    if (!options.json) std::cout << "wrote frame " << frame << " to " << options.png << "\n";
  }
  return absl::OkStatus();
}

// Each of two agents gets a screen, with a replay of its own or a copy of the only one.
absl::Status Explain(const std::vector<Replay>& replays, const Options& options,
                     page::Showing& showing) {
  Host host({.threads = options.threads, .allow_onnx = true});
  for (int i = 0; i < std::ssize(replays); ++i) {
    XW_RETURN_IF_ERROR(viewer::AddCrash(replays[i], host, *showing.mutable_replays(i)));
  }
  if (options.explain.size() > replays.size()) *showing.add_replays() = showing.replays(0);
  for (size_t i = 0; page::Showing::Replay& shown : *showing.mutable_replays()) {
    const std::string& name = options.explain[i % options.explain.size()];
    const Replay& replay = replays[i++ % replays.size()];
    XW_ASSIGN_OR_RETURN(const v1::Agent agent, ReadAgent(name));
    XW_RETURN_IF_ERROR(
        Within(name, viewer::AddExplanation(FolderAndName(name), agent, replay, host, shown)));
  }
  if (const auto& crash = showing.replays(0).crash();
      crash.has_last_chance_frame() && !showing.has_frame()) {
    showing.set_frame(crash.last_chance_frame());
  }
  return absl::OkStatus();
}

// Opens the page that plays one replay, or writes one, which may also play two side by side.
absl::Status MakePage(const std::vector<std::string>& files, const Options& options) {
  if (files.size() > 2) return TooManyToShow(files.size());
  page::Showing showing;
  v1::Verdicts verdicts;
  std::vector<Replay> replays;
  for (const std::string& path : files) {
    const absl::StatusOr<std::string> file = ReadFile(path, kMaxReplayMebibytes);
    const absl::StatusOr<Replay> replay = file.ok() ? Replay::Parse(*file) : file.status();
    v1::Verdict& verdict = *verdicts.add_replays() = Verify(replay);
    verdict.set_path(AsUtf8(path));
    if (!verdict.verified()) return Invalid(path, ": ", verdict.problem());
    XW_RETURN_IF_ERROR(CheckRange("--player", options.player, 0, replay->players() - 1));
    if (options.frame != kNotGiven && showing.replays().empty()) {
      XW_RETURN_IF_ERROR(ChooseFrame(*replay, "--frame", options.frame, 0).status());
      showing.set_frame(options.frame);
    }
    const std::string title =
        files.size() == 1 ? std::filesystem::path(path).filename().string() : FolderAndName(path);
    XW_RETURN_IF_ERROR(viewer::AddReplay(title, *file, options.player, showing));
    replays.push_back(*replay);
  }
  if (!options.explain.empty()) XW_RETURN_IF_ERROR(Explain(replays, options, showing));
  XW_RETURN_IF_ERROR(options.camera.ApplyTo(showing));
  if (options.window) return web::PageServer().Run([&] { return showing; });
  XW_ASSIGN_OR_RETURN(const std::string player, viewer::ReadPage("player"));
  XW_RETURN_IF_ERROR(
      WriteFile(options.html, viewer::PlayerPage(player, std::move(showing)), {.replace = true}));
  std::cout << (options.json ? ToJson(verdicts) : "wrote " + options.html + "\n");
  return absl::OkStatus();
}

absl::Status CheckFlags(const Options& options) {
  const bool has_page = !options.html.empty() || options.window;
  if (!options.explain.empty() && !has_page) return Invalid("--explain needs --html or --window");
  if (options.explain.size() > 2) return Invalid("--explain takes one agent or two");
  if (!options.scenarios.empty() &&
      (has_page || !options.png.empty() || !options.video.empty() || options.json)) {
    return Invalid("--scenarios cannot go with --html, --window, --png, --video or --json");
  }
  if (!options.html.empty() && !absl::EndsWithIgnoreCase(options.html, ".html") &&
      !absl::EndsWithIgnoreCase(options.html, ".htm")) {
    return Invalid("--html must end in .html, but is ", options.html);
  }
  if (!options.html.empty() && (!options.png.empty() || !options.video.empty() || options.window)) {
    return Invalid("--html cannot go with --png, --video or --window");
  }
  if (!options.png.empty() && !absl::EndsWithIgnoreCase(options.png, ".png")) {
    return Invalid("--png must end in .png, but is ", options.png);
  }
  if (options.frame != kNotGiven && options.png.empty() && !has_page) {
    return Invalid("--frame needs --png, --html or --window");
  }
  if ((options.from != kNotGiven || options.to != kNotGiven) && options.video.empty()) {
    return Invalid("--from and --to need --video");
  }
  return absl::OkStatus();
}

absl::Status PlayAgain(const Options& options) {
  XW_RETURN_IF_ERROR(CheckFlags(options));
  XW_ASSIGN_OR_RETURN(const std::vector<std::string> files, FindReplays(options.query));
  if (!options.scenarios.empty()) {
    return WriteCrashScenarios(files, options.scenarios, options.threads);
  }
  const bool draws = !options.png.empty() || !options.video.empty();
  const bool shows = draws || options.window || !options.html.empty();
  if (shows && files.empty()) {
    return Invalid("there is no replay to show, since the run keeps none");
  }
  if (!options.html.empty()) return MakePage(files, options);
  ThreadPool pool(options.threads);
  if (files.size() != 1) {
    if (shows) return TooManyToShow(files.size());
    v1::Verdicts verdicts = VerifyFiles(files, pool);
    Audit(options.query, verdicts);
    std::cout << (options.json ? ToJson(verdicts) : Describe(verdicts) + DescribeRuns(verdicts))
              << std::flush;
    return Problems(verdicts);
  }
  const absl::StatusOr<Replay> replay = Replay::Read(files[0]);
  v1::Verdicts verdicts;
  v1::Verdict& verdict = *verdicts.add_replays() = Verify(replay, /*with_timeline=*/true);
  verdict.set_path(AsUtf8(files[0]));
  if (!shows) Audit(options.query, verdicts);
  if (options.json) PrintJson(verdicts);
  if (!verdict.verified()) return Invalid(files[0], ": ", verdict.problem());
  if (draws) XW_RETURN_IF_ERROR(Draw(*replay, verdict, options, pool));
  if (shows) return options.window ? MakePage(files, options) : absl::OkStatus();
  if (!options.json) std::cout << Describe(verdict) << DescribeRuns(verdicts);
  return Problems(verdicts);
}

}  // namespace

Run DefineReplay(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"paths", "FILE|DIR", "Replays, or folders of them"}, options->query.paths);
  flags.Add({"--episode", "N|worst|best", "One episode of a folder, counted from 0"},
            options->query.episode);
  flags.Add({"--agent", "NAME", "Whose episodes, in a run of several agents"},
            options->query.agent);
  flags.Add({"--png", "FILE", "Write a picture of --frame"}, options->png);
  flags.Add({"--frame", "N", "Default: the fall or the last for --png, and otherwise the first"},
            options->frame, 0, kMaxFramesLimit);
  flags.Add({"--video", "FILE", "Write an .mp4 or a .gif, through ffmpeg"}, options->video);
  flags.Add({"--from", "N", "The frame where the video starts"}, options->from, 0, kMaxFramesLimit);
  flags.Add({"--to", "N", "The frame where it ends"}, options->to, 0, kMaxFramesLimit);
  flags.Add({"--html", "FILE", "Write a page that plays it, or two side by side"}, options->html);
  flags.Add({"--window", "", "Watch it in a browser"}, options->window);
  flags.Add({"--explain", "A,B", "On that page, show what these agents saw and preferred"},
            options->explain);
  flags.Add({"--scenarios", "DIR", "Write a scenario of each crash into this new folder"},
            options->scenarios);
  flags.Add({"--player", "N", "Whom the pictures follow in a race, counted from 0"},
            options->player, 0, kMaxPlayers - 1);
  options->camera.AddTo(flags);
  flags.Add({"--threads", "N", "Threads that verify"}, options->threads, 1, kMaxThreads);
  flags.AddJson(options->json);
  return [options] { return PlayAgain(*options); };
}

}  // namespace xworld::cli
