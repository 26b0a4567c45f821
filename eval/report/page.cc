#include "eval/report/page.h"

#include <algorithm>
#include <array>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/json.h"
#include "base/status.h"
#include "env/simd/dispatch.h"
#include "eval/report/markup.h"
#include "eval/report/plots.h"
#include "eval/report/tables.h"
#include "eval/run/plan.h"
#include "render/picture/photographer.h"
#include "render/picture/png.h"
#include "replay/playback.h"
#include "replay/timeline.h"

namespace xworld {
namespace {

constexpr int kPictureWidth = 320;
constexpr int kPictureHeight = 180;

struct Moment {
  int frame;
  std::string_view caption;
};

// The lead-up to whatever ended the episode, and what followed.
std::array<Moment, 4> LastMoments(const Replay& replay, Kernels kernels) {
  const v1::EpisodeRecord& outcome = replay.message().outcome();
  const int end = replay.last_frame();
  if (outcome.ending() == v1::TIME_LIMIT) {
    return {
        {{end - 90, "before"}, {end - 60, "before"}, {end - 30, "before"}, {end, "time is up"}}};
  }
  int fall = end;
  for (const v1::Event& event : Timeline(replay, kernels, end)) {
    if (event.kind() == v1::Event::SINK) fall = event.frame();
  }
  if (outcome.ending() == v1::RIVAL || outcome.ending() == v1::METEOR) {
    const int hit = outcome.last_contact().frame();
    return {{{hit - 10, "before"}, {hit, "the last contact"}, {fall, "falling"}, {end, "the end"}}};
  }
  return {{{fall - 45, "before"}, {fall - 22, "before"}, {fall, "falling"}, {end, "the end"}}};
}

absl::StatusOr<std::string> MomentsHtml(const Replay& replay, render::Photographer& photographer) {
  XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
  Playback playback(replay, kernels);
  std::string html = R"(<div class="moments">)";
  for (const Moment& moment : LastMoments(replay, kernels)) {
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

absl::StatusOr<std::string> WorstEpisodesHtml(const v1::Report& report, const ReplaysOfRun& replays,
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
    absl::StrAppendFormat(&html, "<h2>The worst episodes of %s</h2>\n", EscapeHtml(agent.name()));
    for (const int episode : agent.worst_episodes()) {
      const v1::EpisodeRecord& record = agent.records(episode);
      absl::StrAppendFormat(&html, "<p><b>Episode %d</b> scored %s in %s. Ending: %s. Seed: %d.",
                            episode, Grouped(record.score()), Clock(record.last_frame()),
                            EndingName(record.ending()), record.episode_seed());
      const auto replay = replays.find({index, episode});
      if (replay == replays.end() || !photographer.ok()) continue;
      XW_ASSIGN_OR_RETURN(const std::string moments, MomentsHtml(replay->second, *photographer));
      absl::StrAppendFormat(&html, "<br><code>xworld replay %s --window</code></p>\n%s",
                            EscapeHtml(ReplayFile(agent.replay_folder(), episode)), moments);
    }
  }
  return html;
}

}  // namespace

absl::StatusOr<std::string> ReportPage(const v1::Report& report, const ReplaysOfRun& replays,
                                       ThreadPool& pool) {
  std::string html = absl::StrCat("<p>", EscapeHtml(Headline(report)), "</p>\n");
  for (const Table& table : ReportTables(report)) html += AsHtml(table);
  XW_ASSIGN_OR_RETURN(const std::string worst, WorstEpisodesHtml(report, replays, pool));
  absl::StrAppend(&html, R"(<p class="note">)", kIntervalNote, R"(</p><div class="plots">)",
                  HtmlFigure(SurvivalPlot(report)), HtmlFigure(EndingsPlot(report)), "</div>\n",
                  worst, "<h2>Config</h2><details><summary>Every key</summary><pre>",
                  EscapeHtml(ToJson(report.config())), "</pre></details>\n");
  return HtmlPage("XWorld evaluation", html);
}

}  // namespace xworld
