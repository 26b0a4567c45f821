#include "eval/report/plots.h"

#include <algorithm>
#include <array>
#include <vector>

#include "eval/report/chart.h"
#include "eval/report/tables.h"

namespace xworld {
namespace {

Series SurvivalCurve(const v1::AgentSummary& agent) {
  std::vector<double> scores;
  for (const v1::EpisodeRecord& record : agent.records()) scores.push_back(record.score());
  std::ranges::sort(scores);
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

}  // namespace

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

}  // namespace xworld
