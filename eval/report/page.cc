#include "eval/report/page.h"

#include <algorithm>
#include <array>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/json.h"
#include "base/status.h"
#include "eval/report/markup.h"
#include "eval/report/plots.h"
#include "eval/report/tables.h"
#include "eval/run/plan.h"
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

// The lead-up to whatever ended the episode, and what followed.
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

absl::StatusOr<std::string> MomentsHtml(const Replay& replay, render::Photographer& photographer) {
  Playback playback(replay.replay_view());
  std::string html = R"(<div class="moments">)";
  for (const Moment& moment : LastMoments(replay)) {
    const Game& game = playback.Seek(moment.frame);
    XW_ASSIGN_OR_RETURN(const render::Image image, photographer.Shoot(game));
    XW_ASSIGN_OR_RETURN(const std::string png, render::EncodePng(image));
    const std::string caption = absl::StrFormat("Frame %d: %s", game.frame, moment.caption);
    absl::StrAppendFormat(&html,
                          R"(<figure><img alt="%s" src="data:image/png;base64,%s">)"
                          "<figcaption>%s</figcaption></figure>\n",
                          caption, absl::Base64Escape(png), caption);
  }
  return html + "</div>\n";
}

// Without a `replay` or a `photographer` it has no pictures.
absl::StatusOr<std::string> EpisodeHtml(const v1::AgentSummary& agent, int episode,
                                        std::string_view lead, const Replay* replay,
                                        render::Photographer* photographer) {
  const v1::EpisodeRecord& record = agent.records(episode);
  std::string html =
      absl::StrFormat("<p>%s<b>Episode %d</b> scored %s in %s. Ending: %s. Seed: %d.", lead,
                      episode, Grouped(record.score()), Clock(record.last_frame()),
                      EndingName(record.ending()), record.episode_seed());
  if (replay == nullptr || photographer == nullptr) return html;
  XW_ASSIGN_OR_RETURN(const std::string moments, MomentsHtml(*replay, *photographer));
  return absl::StrFormat("%s<br><code>xworld replay %s --window</code></p>\n%s", html,
                         EscapeHtml(ReplayFile(agent.replay_folder(), episode)), moments);
}

absl::StatusOr<std::string> EpisodesHtml(const v1::Report& report, const ReplaysOfRun& replays,
                                         ThreadPool& pool) {
  Config::Camera camera = DefaultConfig().camera();
  camera.set_width(kPictureWidth);
  camera.set_height(kPictureHeight);
  // A run's results must not be lost for want of pictures.
  absl::StatusOr<render::Photographer> photographer = render::Photographer::Create(camera, pool);
  std::string html;
  if (!photographer.ok()) {
    html = "<p>There are no pictures: " + EscapeHtml(photographer.status().message()) + "</p>\n";
  }
  for (int index = 0; index < report.agents_size(); ++index) {
    const v1::AgentSummary& agent = report.agents(index);
    const auto add = [&](int episode, std::string_view lead) -> absl::Status {
      const auto replay = replays.find({index, episode});
      XW_ASSIGN_OR_RETURN(
          const std::string part,
          EpisodeHtml(agent, episode, lead, replay == replays.end() ? nullptr : &replay->second,
                      photographer.ok() ? &*photographer : nullptr));
      html += part;
      return absl::OkStatus();
    };
    if (!agent.typical_episodes().empty()) {
      absl::StrAppendFormat(&html, "<h2>A typical episode of %s for each ending</h2>\n",
                            EscapeHtml(agent.name()));
    }
    for (const int episode : agent.typical_episodes()) {
      const v1::Ending ending = agent.records(episode).ending();
      const int64_t alike = std::ranges::count(agent.records(), ending, &v1::EpisodeRecord::ending);
      XW_RETURN_IF_ERROR(
          add(episode, absl::StrFormat("%d of %d end like this one. ", alike, agent.episodes())));
    }
    absl::StrAppendFormat(&html, "<h2>The worst episodes of %s</h2>\n", EscapeHtml(agent.name()));
    for (const int episode : agent.worst_episodes()) XW_RETURN_IF_ERROR(add(episode, ""));
  }
  return html;
}

}  // namespace

absl::StatusOr<std::string> ReportPage(const v1::Report& report, const ReplaysOfRun& replays,
                                       ThreadPool& pool) {
  std::string html = absl::StrCat("<p>", EscapeHtml(Headline(report)), "</p>\n");
  for (const Table& table : ReportTables(report)) html += AsHtml(table);
  XW_ASSIGN_OR_RETURN(const std::string episodes, EpisodesHtml(report, replays, pool));
  absl::StrAppend(&html, R"(<p class="note">)", kIntervalNote, R"(</p><div class="plots">)",
                  HtmlFigure(SurvivalPlot(report)), HtmlFigure(EndingsPlot(report)), "</div>\n",
                  episodes, "<h2>Config</h2><details><summary>Every key</summary><pre>",
                  EscapeHtml(ToJson(report.config())), "</pre></details>\n");
  return HtmlPage("XWorld evaluation", html);
}

}  // namespace xworld
