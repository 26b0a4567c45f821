#include "eval/run/scenario.h"

#include <filesystem>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/cancel_scope.h"
#include "base/file.h"
#include "base/status.h"
#include "base/utf8.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/starts.h"
#include "eval/run/written_state.h"
#include "replay/playback.h"
#include "replay/verify.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxTextBytes = 1 << 20;
constexpr size_t kMaxNameBytes = 200;

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

constexpr BuiltIn kBuiltIn[] = {
#include "scenarios/texts.inc"
};

enum class Form : uint8_t { kUnknown, kJson, kTextproto, kReplay };

Form FormOf(const fs::path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  if (extension == ".json") return Form::kJson;
  if (extension == kReplayExtension) return Form::kReplay;
  const bool text = extension == ".textproto" || extension == ".txtpb" || extension == ".pbtxt";
  return text ? Form::kTextproto : Form::kUnknown;
}

// Takes "crash.xwr@4000" apart. Any other path has no frame.
std::pair<std::string, std::optional<std::string>> SplitFrame(const std::string& path) {
  const size_t at = path.rfind('@');
  if (at == std::string::npos || FormOf(path.substr(0, at)) != Form::kReplay) return {path, {}};
  return {path.substr(0, at), path.substr(at + 1)};
}

absl::Status AddFile(const std::string& path, ScenarioSources& sources) {
  XW_RETURN_IF_ERROR(CheckRange("the number of scenarios", sources.size() + 1, 1, kMaxScenarios));
  v1::ScenarioSource& source = *sources.Add();
  source.set_path(AsUtf8(path));
  if (path.find_first_of("./") == std::string::npos) return absl::OkStatus();
  const std::string file = SplitFrame(path).first;
  const size_t most = FormOf(file) == Form::kReplay ? kMaxReplayMebibytes : kMaxTextBytes >> 20;
  XW_ASSIGN_OR_RETURN(*source.mutable_file(), ReadFile(file, most));
  return absl::OkStatus();
}

absl::StatusOr<v1::GameState> StateOfReplay(std::string_view file,
                                            const std::optional<std::string>& at) {
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(file));
  int frame = replay.first_frame();
  if (at && !absl::SimpleAtoi(*at, &frame)) {
    return Invalid("a frame must follow the @, as in crash.xwr@4000");
  }
  XW_RETURN_IF_ERROR(CheckRange("the frame", frame, replay.first_frame(), replay.last_frame() - 1));
  if (const v1::Verdict verdict = Verify(replay); !verdict.verified()) {
    return Invalid(verdict.problem());
  }
  return ExportState(Playback(replay.replay_view()).Seek(frame), replay.config());
}

absl::StatusOr<v1::GameState> WithWholeConfig(v1::GameState state, const Config& given) {
  XW_ASSIGN_OR_RETURN(const Config own, Resolve(state.config()));
  if (Players(own) > 1) return Invalid("config: players must be 1, since a scenario is no race");
  if (state.cars().empty()) state.add_cars();
  XW_RETURN_IF_ERROR(CheckRange("the number of cars", state.cars_size(), 1, kMaxCars));
  Config world = WorldOf(own);
  world.clear_frame_skip();
  Merge(given, world);
  world.set_rivals(state.cars_size() - 1);
  XW_ASSIGN_OR_RETURN(*state.mutable_config(), Resolve(world));
  XW_RETURN_IF_ERROR(CheckSolo(state.config()));
  state.clear_episode_seed();
  XW_RETURN_IF_ERROR(CheckStart(state, state.config()));
  return state;
}

absl::StatusOr<v1::GameState> StateOf(const v1::ScenarioSource& source, const Config& given) {
  if (source.has_state()) return WithWholeConfig(source.state(), given);
  const auto [path, frame] = SplitFrame(source.path());
  const Form form = FormOf(path);
  if (form == Form::kUnknown) return Invalid("a scenario is a .json, .textproto or .xwr file");
  if (form == Form::kReplay) {
    XW_ASSIGN_OR_RETURN(v1::GameState state, StateOfReplay(source.file(), frame));
    return WithWholeConfig(std::move(state), given);
  }
  if (source.file().size() > kMaxTextBytes) return Invalid("the file is over the 1 MiB limit");
  WrittenState written;
  XW_RETURN_IF_ERROR(written.Parse(source.file(), form == Form::kJson));
  absl::StatusOr<v1::GameState> state = WithWholeConfig(written.state(), given);
  XW_RETURN_IF_ERROR(written.Locate(state.status()));
  return state;
}

// A scenario's folder lies beside the summary of them all, and must not make that look like a run.
absl::Status CheckFolderName(const std::string& name) {
  XW_RETURN_IF_ERROR(CheckRange("the length of its name", name.size(), 1, kMaxNameBytes));
  const std::array taken = {kPlanFile,
                            kReportFile,
                            kPageFile,
                            kScenariosCsvFile,
                            CsvFile(false),
                            CsvFile(true),
                            std::string_view("replays")};
  if (name[0] != '.' && !absl::StrContains(name, '/') && Printable(name) == name &&
      std::ranges::count(taken, absl::AsciiStrToLower(name)) == 0) {
    return absl::OkStatus();
  }
  return Invalid("its folder cannot be called '", name, "'; give it another name");
}

class ScenarioMaker {
 public:
  explicit ScenarioMaker(const Config& given) : given_(given) {}

  absl::Status Add(const v1::ScenarioSource& source) {
    CancelScope::Check();
    if (source.content_case() == v1::ScenarioSource::CONTENT_NOT_SET) return AddBuiltIn(source);
    XW_RETURN_IF_ERROR(
        CheckRange("the number of scenarios", std::ssize(made) + 1, 1, kMaxScenarios));
    v1::Scenario& scenario = made.emplace_back();
    XW_ASSIGN_OR_RETURN(*scenario.mutable_state(), StateOf(source, given_));
    const auto [path, frame] = SplitFrame(source.path());
    const std::string name = source.name().empty() ? absl::StrCat(fs::path(path).stem().string(),
                                                                  frame ? "@" + *frame : "")
                                                   : source.name();
    const int earlier = uses_[absl::AsciiStrToLower(name)]++;
    scenario.set_name(earlier == 0 ? name : absl::StrCat(name, " (", earlier + 1, ")"));
    if (earlier > 0 && uses_[absl::AsciiStrToLower(scenario.name())]++ > 0) {
      return Invalid("two scenarios are called ", scenario.name());
    }
    return CheckFolderName(scenario.name());
  }

  std::vector<v1::Scenario> made;

 private:
  absl::Status AddBuiltIn(const v1::ScenarioSource& source) {
    const size_t before = made.size();
    for (const auto& [name, text] : kBuiltIn) {
      if (!absl::EqualsIgnoreCase(source.path(), name) &&
          !absl::EqualsIgnoreCase(source.path(), "all")) {
        continue;
      }
      v1::ScenarioSource file = source;
      file.set_path(absl::StrCat(name, ".textproto"));
      file.set_file(text);
      XW_RETURN_IF_ERROR(Add(file));
    }
    if (made.size() > before) return absl::OkStatus();
    return Invalid("it is no file or folder, and the built-in scenarios are ", ScenarioNames(),
                   ", or all");
  }

  const Config& given_;
  std::map<std::string, int> uses_;  // By the name in lower case, as some file systems see it.
};

}  // namespace

absl::StatusOr<ScenarioSources> ReadScenarios(std::span<const std::string> paths) {
  ScenarioSources sources;
  for (const std::string& path : paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      XW_RETURN_IF_ERROR(Within(path, AddFile(path, sources)));
      continue;
    }
    const int before = sources.size();
    XW_ASSIGN_OR_RETURN(const auto entries, EntriesOf(Disk(), path));
    for (const auto& [name, is_folder] : entries) {
      if (is_folder || name.starts_with('.') || FormOf(name) == Form::kUnknown) continue;
      const std::string file = fs::path(path) / name;
      XW_RETURN_IF_ERROR(Within(file, AddFile(file, sources)));
    }
    if (sources.size() == before) return Invalid(path, " holds no .json, .textproto or .xwr files");
  }
  return sources;
}

absl::StatusOr<std::vector<v1::Scenario>> MakeScenarios(const ScenarioSources& sources,
                                                        const Config& given) {
  ScenarioMaker maker(given);
  for (const v1::ScenarioSource& source : sources) {
    XW_RETURN_IF_ERROR(Within(AsUtf8(source.path().substr(0, 1000)), maker.Add(source)));
  }
  return std::move(maker.made);
}

std::string ScenarioNames() {
  return absl::StrJoin(kBuiltIn, ", ",
                       [](std::string* out, const BuiltIn& each) { *out += each.name; });
}

}  // namespace xworld
