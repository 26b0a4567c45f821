#include "eval/report/pictures.h"

#include <array>
#include <set>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "eval/report/escape.h"
#include "eval/run/run_folder.h"
#include "render/observation/cpu.h"
#include "render/picture/photographer.h"
#include "render/picture/png.h"
#include "replay/playback.h"
#include "replay/verify.h"

namespace xworld {
namespace {

constexpr int kPictureWidth = 320;
constexpr int kPictureHeight = 180;

struct Moment {
  int frame;
  std::string_view caption;
};

// Picks the lead-up to whatever ended the episode, and what followed.
std::array<Moment, 4> LastMoments(const Replay& replay) {
  const v1::EpisodeRecord& outcome = replay.message().outcome();
  const int end = replay.last_frame();
  if (outcome.ending() == v1::TIME_LIMIT) {
    return {
        {{end - 90, "before"}, {end - 60, "before"}, {end - 30, "before"}, {end, "time is up"}}};
  }
  const int fall = TellingFrame(Verify(replay, /*with_timeline=*/true), kPlayer);
  if (outcome.ending() == v1::RIVAL || outcome.ending() == v1::METEOR) {
    const int hit = outcome.last_contact().frame();
    return {{{hit - 10, "before"}, {hit, "the last contact"}, {fall, "falling"}, {end, "the end"}}};
  }
  return {{{fall - 45, "before"}, {fall - 22, "before"}, {fall, "falling"}, {end, "the end"}}};
}

absl::StatusOr<std::string> MomentsHtml(const Replay& replay, PixelSource& renderer) {
  Playback playback(replay.replay_view());
  std::vector<uint8_t> pixels(size_t{3} * kPictureWidth * kPictureHeight);
  std::string html = R"(<div class="moments">)";
  for (const Moment& moment : LastMoments(replay)) {
    const Game& game = playback.Seek(moment.frame);
    XW_RETURN_IF_ERROR(renderer.Draw(std::array{Shot{&game, pixels.data()}}));
    XW_ASSIGN_OR_RETURN(const std::string png,
                        render::EncodePng({kPictureWidth, kPictureHeight, pixels}));
    const std::string caption = absl::StrFormat("Frame %d: %s", game.frame, moment.caption);
    absl::StrAppendFormat(&html,
                          R"(<figure><img alt="%s" src="data:image/png;base64,%s">)"
                          "<figcaption>%s</figcaption></figure>\n",
                          caption, absl::Base64Escape(png), caption);
  }
  return html + "</div>\n";
}

absl::StatusOr<std::unique_ptr<PixelSource>> MakeRenderer(bool plain, ThreadPool& pool) {
  Config::Camera camera = DefaultConfig().camera();
  camera.set_width(kPictureWidth);
  camera.set_height(kPictureHeight);
  return plain ? render::MakeCpuRenderer(camera, pool) : render::MakePictureRenderer(camera, pool);
}

absl::Status Draw(const v1::Report& report, FileSource& files, const std::filesystem::path& folder,
                  ThreadPool& pool, EpisodePictures& pictures) {
  std::set<std::pair<int, int>> shown;
  for (int agent = 0; agent < report.agents_size(); ++agent) {
    for (const int each : report.agents(agent).typical_episodes()) shown.emplace(agent, each);
    for (const int each : report.agents(agent).worst_episodes()) shown.emplace(agent, each);
  }
  std::vector<std::string> paths;
  paths.reserve(shown.size());
  for (const auto& [agent, episode] : shown) {
    paths.push_back(folder / ReplayFile(report.agents(agent).replay_folder(), episode));
  }
  const bool plain = !report.point().empty() || report.has_scenario();
  XW_ASSIGN_OR_RETURN(const auto renderer, MakeRenderer(plain, pool));
  files.Expect(paths);
  for (auto path = paths.begin(); const std::pair<int, int>& episode : shown) {
    CancelScope::Check();
    const auto replay = Replay::Parse(files.Read(*path++, kMaxReplayMebibytes).value_or(""));
    if (!replay.ok()) continue;
    XW_ASSIGN_OR_RETURN(pictures.html[episode], MomentsHtml(*replay, *renderer));
  }
  return absl::OkStatus();
}

}  // namespace

EpisodePictures DrawEpisodes(const v1::Report& report, FileSource& files,
                             const std::filesystem::path& folder, ThreadPool& pool) {
  EpisodePictures pictures;
  // A run's results must not be lost for want of pictures.
  const absl::Status drawn = Draw(report, files, folder, pool, pictures);
  return drawn.ok() ? pictures : EpisodePictures{.problem = std::string(drawn.message())};
}

std::vector<std::string> DrawEpisodes(std::span<const std::string_view> replay_files, bool plain,
                                      ThreadPool& pool) {
  const auto renderer = MakeRenderer(plain, pool);
  const auto draw = [&](std::string_view file) -> absl::StatusOr<std::string> {
    XW_RETURN_IF_ERROR(renderer.status());
    XW_ASSIGN_OR_RETURN(const Replay replay, Replay::Parse(file));
    return MomentsHtml(replay, **renderer);
  };
  std::vector<std::string> pictures;
  pictures.reserve(replay_files.size());
  for (const std::string_view file : replay_files) {
    const absl::StatusOr<std::string> html = draw(file);
    pictures.push_back(html.value_or("<p>" + EscapeHtml(html.status().message()) + "</p>"));
  }
  return pictures;
}

}  // namespace xworld
