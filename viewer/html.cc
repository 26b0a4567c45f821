#include "viewer/html.h"

#include <filesystem>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "viewer/page/packed_replay.h"

namespace xworld::viewer {
namespace {

constexpr size_t kMaxPageMebibytes = 16;

std::string Opening(const v1::Replay& recorded) {
  v1::Replay opening;
  Config& config = *opening.mutable_config() = recorded.config();
  config.set_frame_skip(1);
  config.set_action(Config::DISCRETE);
  config.clear_physics();
  opening.set_tag(recorded.tag());
  if (recorded.has_state()) *opening.mutable_state() = recorded.state();
  return opening.SerializeAsString();
}

}  // namespace

absl::StatusOr<std::string> ReadPage(std::string_view name) {
  const std::string path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "pages" /
                           absl::StrCat(name, ".html");
  return Within(path + ", which tools/build_pages makes", ReadFile(path, kMaxPageMebibytes));
}

std::string PackForPage(const Replay& replay, std::string file) {
  const ReplayView replay_view = replay.replay_view();
  const page::PackedReplay packed = {
      .label = {.start = replay.start(),
                .frame_skip = replay_view.frame_skip,
                .last_frame = replay_view.last_frame,
                .hash_period = replay_view.hash_period,
                .continuous = replay_view.continuous,
                .seeded = replay.message().has_episode_seed()},
      .file = std::move(file),
      .actions = std::string(replay_view.actions),
      .hashes = {replay_view.hashes.begin(), replay_view.hashes.end()},
      .outcome = WithoutTotals(replay.message().outcome()).SerializeAsString(),
      .opening = Opening(replay.message())};
  return packed.Pack();
}

absl::Status AddReplay(std::string_view title, std::string file, int64_t player,
                       page::Showing& showing) {
  XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(file));
  XW_RETURN_IF_ERROR(CheckRange("the player", player, 0, replay.players() - 1));
  page::Showing::Replay& shown = *showing.add_replays();
  shown.set_title(AsUtf8(title));
  shown.set_player(static_cast<int>(player));
  shown.set_packed(PackForPage(replay, std::move(file)));
  return absl::OkStatus();
}

void AddPresets(page::Showing& showing) {
  for (const std::string_view name : AllPresets()) {
    v1::Replay blank;
    *blank.mutable_config() = *Resolve(*Preset(name));
    const Recipe recipe = RecipeOf(blank.config());
    const page::PackedReplay packed = {
        .label = {.start = {.settings = recipe.lowest}, .highest = recipe.highest, .seeded = true},
        .opening = Opening(blank)};
    page::Showing::Preset& preset = *showing.add_presets();
    preset.set_name(name);
    preset.set_packed(packed.Pack());
  }
}

std::string PlayerPage(std::string_view player, page::Showing showing) {
  AddPresets(showing);
  // No name can then end the script element that holds them.
  const std::string json = absl::StrReplaceAll(AsciiJson(ToJson(showing)), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(player, {{R"("SHOWING")", json}});
}

}  // namespace xworld::viewer
