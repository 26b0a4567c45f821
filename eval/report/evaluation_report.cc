#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/json.h"
#include "env/rules/physics.h"
#include "eval/report/cells.h"
#include "eval/report/chart.h"
#include "eval/report/escape.h"
#include "eval/report/reports.h"
#include "eval/run/run_folder.h"
#include "eval/stats/summary.h"

namespace xworld {
namespace {

// Two runs' agents often have the same name.
std::string InRun(const std::string& run, const std::string& agent) {
  return run.empty() ? agent : run + ": " + agent;
}

Table ComparisonTable(const google::protobuf::RepeatedPtrField<v1::Comparison>& comparisons,
                      const Metric& metric) {
  Table table = {{"on the same seeds", "mean difference", "scores more on"}};
  if (metric.kind != Metric::Kind::kScore) {
    table = {
        {absl::StrCat(metric.name, " on the same seeds"), "mean difference", "does better on"}};
  }
  for (const v1::Comparison& c : comparisons) {
    table.push_back(
        {InRun(c.run(), c.agent()) + " against " + InRun(c.baseline_run(), c.baseline()),
         WithInterval(c.difference(), c.difference_interval(), FormatOf(metric)),
         WithInterval(c.probability_of_improvement(), c.probability_interval(), Percent)});
  }
  return table;
}

std::vector<Table> Tables(const v1::Report& report) {
  Table scores = {{"score", "mean", "IQM", "median", "lowest 10%", "lowest 1%"}};
  Table endings = {{"ending", "time_limit", "rival", "meteor", "edge", "hole", "contacts"}};
  const bool timed = std::ranges::any_of(report.agents(), &v1::AgentSummary::steps_per_second);
  if (timed) endings[0].emplace_back("steps/s");
  Table survival = {{"reached"}};
  for (const v1::Survival& point : report.agents(0).survival()) {
    survival[0].push_back(Grouped(point.distance()));
  }
  for (const v1::AgentSummary& agent : report.agents()) {
    const v1::ScoreSummary& s = agent.score();
    scores.push_back({Label(agent), WithInterval(s.mean(), s.mean_interval()),
                      WithInterval(s.iqm(), s.iqm_interval()), Grouped(s.median()),
                      Grouped(s.q10()), Grouped(s.q01())});
    const v1::EndingCounts& e = agent.endings();
    endings.push_back({agent.name()});
    for (const int count : {e.time_limit(), e.rival(), e.meteor(), e.edge(), e.hole()}) {
      endings.back().push_back(Percent(static_cast<double>(count) / agent.episodes()));
    }
    endings.back().push_back(absl::StrFormat("%.2f", agent.contacts_per_episode()));
    if (timed) endings.back().push_back(Grouped(agent.steps_per_second()));
    survival.push_back({agent.name()});
    for (const v1::Survival& point : agent.survival()) {
      survival.back().push_back(Percent(point.share()));
    }
  }
  std::vector<Table> tables = {scores, endings, survival};
  if (!report.comparisons().empty()) {
    tables.push_back(ComparisonTable(report.comparisons(), Metrics()[0]));
  }
  return tables;
}

Series SurvivalCurve(const v1::AgentSummary& agent) {
  const std::vector<double> scores = SortedScores(agent.records());
  const size_t count = scores.size();
  const size_t corners = std::min<size_t>(count, 500);
  Series curve = {Label(agent), {{.x = 0, .y = 1}}};
  for (size_t corner = 1; corner <= corners; ++corner) {
    const size_t ended = corner * count / corners;
    curve.marks.push_back({.x = scores[ended - 1], .y = curve.marks.back().y});
    curve.marks.push_back(
        {.x = scores[ended - 1], .y = 1 - static_cast<double>(ended) / static_cast<double>(count)});
  }
  return curve;
}

std::string SurvivalPlot(const v1::Report& report) {
  std::vector<Series> curves;
  for (const v1::AgentSummary& agent : report.agents()) curves.push_back(SurvivalCurve(agent));
  return LineChart("Episodes that got so far", {.title = "score"}, {.percent = true}, curves);
}

std::string EndingsPlot(const v1::Report& report) {
  constexpr std::array kEndings = {v1::TIME_LIMIT, v1::RIVAL, v1::METEOR, v1::EDGE, v1::HOLE};
  std::vector<std::string> names(kEndings.size());
  std::ranges::transform(kEndings, names.begin(), EndingName);
  std::vector<Series> bars;
  for (const v1::AgentSummary& agent : report.agents()) {
    Series& bar = bars.emplace_back(Label(agent));
    for (const v1::Ending ending : kEndings) {
      const auto count = std::ranges::count(agent.records(), ending, &v1::EpisodeRecord::ending);
      bar.marks.push_back({.y = static_cast<double>(count)});
    }
  }
  return ShareChart("How episodes ended", names, bars);
}

std::vector<Document::File> Plots(const v1::Report& report) {
  return {{.data = SurvivalPlot(report)}, {.data = EndingsPlot(report)}};
}

// Gives the physics of an episode as further cells of its row.
std::string PhysicsCells(const v1::EpisodeRecord& record) {
  const Physics usual;
  const v1::EpisodeRecord::Physics& drawn = record.physics();
  const auto cells = [](auto... values) {
    return (absl::StrFormat(",%.9g", static_cast<double>(values)) + ...);
  };
  return record.has_physics() ? cells(drawn.gravity(), drawn.power(), drawn.grip(),
                                      drawn.road_width(), drawn.wind(), drawn.action_delay())
                              : cells(usual.gravity, usual.power, usual.grip, usual.road_width,
                                      usual.wind, usual.action_delay);
}

// Says how an episode went, and shows its last moments if there are any.
std::string EpisodeHtml(const v1::Report& report, int index, int episode, std::string_view lead,
                        const EpisodePictures& pictures) {
  const v1::AgentSummary& agent = report.agents(index);
  const v1::EpisodeRecord& record = agent.records(episode);
  const std::string html =
      absl::StrFormat("<p>%s<b>Episode %d</b> scored %s in %s. Ending: %s. Seed: %d.", lead,
                      episode, Grouped(record.score()), Clock(record.last_frame()),
                      EndingName(record.ending()), record.episode_seed());
  const auto moments = pictures.html.find({index, episode});
  if (moments == pictures.html.end()) return html + "</p>\n";
  return absl::StrFormat("%s<br><code>xworld replay %s --window</code></p>\n%s", html,
                         EscapeHtml(ReplayFile(agent.replay_folder(), episode)), moments->second);
}

void AddEpisodes(const v1::Report& report, int index, const EpisodePictures& pictures,
                 Document& document) {
  const v1::AgentSummary& agent = report.agents(index);
  std::string typical;
  for (const int episode : agent.typical_episodes()) {
    const v1::Ending ending = agent.records(episode).ending();
    const int64_t alike = std::ranges::count(agent.records(), ending, &v1::EpisodeRecord::ending);
    const std::string lead =
        absl::StrFormat("%d of %d end like this one. ", alike, agent.episodes());
    typical += EpisodeHtml(report, index, episode, lead, pictures);
  }
  document.AddSection("A typical episode of " + agent.name() + " for each ending", typical);
  std::string worst;
  for (const int episode : agent.worst_episodes()) {
    worst += EpisodeHtml(report, index, episode, "", pictures);
  }
  document.AddSection("The worst episodes of " + agent.name(), worst);
}

std::string Folded(std::string_view label, const google::protobuf::Message& message) {
  return absl::StrCat("<details><summary>", label, "</summary><pre>", EscapeHtml(ToJson(message)),
                      "</pre></details>\n");
}

}  // namespace

std::string EpisodesCsv(const v1::Report& report) {
  std::string csv =
      "agent,episode,episode_seed,score,ending,last_frame,contacts,last_contact,"
      "last_contact_frame";
  const bool physics = report.config().has_physics();
  const bool totals = std::ranges::all_of(report.agents(), &v1::AgentSummary::has_totals);
  absl::StrAppend(&csv, physics ? ",gravity,power,grip,road_width,wind,action_delay" : "",
                  totals ? TotalsHeadings() : "", "\n");
  for (const v1::AgentSummary& agent : report.agents()) {
    const std::string name = EscapeCsv(agent.name());
    for (int i = 0; i < agent.records_size(); ++i) {
      const v1::EpisodeRecord& record = agent.records(i);
      const v1::Contact& last = record.last_contact();
      absl::StrAppendFormat(
          &csv, "%s,%d,%d,%.17g,%s,%d,%d,%s%s%s\n", name, i, record.episode_seed(), record.score(),
          EndingName(record.ending()), record.last_frame(), record.contacts(),
          record.has_last_contact()
              ? absl::StrCat(absl::AsciiStrToLower(v1::Contact::Kind_Name(last.kind())), ",",
                             last.frame())
              : ",",
          physics ? PhysicsCells(record) : "", totals ? TotalsCells(record.totals()) : "");
    }
  }
  return csv;
}

Document EvaluationTables(const v1::Report& report) {
  Document document;
  document.AddHeadline(Headline(report));
  document.AddTables(Tables(report));
  document.AddNote(NoteOnIntervals(report.agents(0).episodes()));
  return document;
}

Document EvaluationPlots(const v1::Report& report) {
  Document document = EvaluationTables(report);
  document.AddPlots(Plots(report));
  return document;
}

Document SuiteReport(std::span<const v1::Report> reports) {
  v1::Report presets;
  for (const v1::Report& report : reports) {
    (*presets.add_agents() = report.agents(0)).set_name(report.config_name());
    presets.mutable_agents()->rbegin()->clear_sees_true_state();
  }
  const v1::AgentSummary& agent = reports[0].agents(0);
  Document document;
  document.AddHeadline(absl::StrCat(Label(agent), " on ", reports[0].suite(), ", with ",
                                    Grouped(agent.episodes()), " episodes of each preset"));
  document.AddTables(Tables(presets));
  document.AddNote(NoteOnIntervals(agent.episodes()));
  document.AddPlots(Plots(presets));
  return document;
}

Document EvaluationReport(const v1::Report& report, const EpisodePictures& pictures) {
  Document document = EvaluationPlots(report);
  if (!pictures.problem.empty()) document.AddNote("There are no pictures: " + pictures.problem);
  for (int i = 0; i < report.agents_size(); ++i) AddEpisodes(report, i, pictures, document);
  document.AddSection("Config", Folded("Every key", report.config()));
  if (report.has_scenario()) {
    document.AddSection(
        "Scenario", Folded("The state that each episode starts from", report.scenario().state()));
  }
  document.AddFile(CsvFile(/*tournament=*/false), EpisodesCsv(report));
  document.AddPage(kPageFile, "XWorld evaluation");
  document.AddFile(kReportFile, ToJson(report));
  return document;
}

Document ComparisonReport(const v1::Comparisons& comparisons, const Metric& metric) {
  Document document;
  document.AddTables({ComparisonTable(comparisons.comparisons(), metric)});
  if (!comparisons.note().empty()) document.AddNote(comparisons.note());
  document.AddNote(NoteOnIntervals(comparisons.comparisons(0).episodes()));
  return document;
}

}  // namespace xworld
