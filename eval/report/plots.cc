#include "eval/report/plots.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "eval/report/html.h"
#include "eval/report/tables.h"

namespace xworld {
namespace {

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr std::array<std::string_view, 7> kColours = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                                      "#cc79a7", "#56b4e9", "#777777"};

// The plotting area, in the picture's units.
constexpr double kLeft = 48;
constexpr double kWidth = 440;
constexpr double kTop = 10;
constexpr double kHeight = 240;

std::string Key(std::string_view colour, std::string_view name) {
  return absl::StrFormat(R"(<span><i style="background:%s"></i>%s</span> )", colour,
                         EscapeHtml(name));
}

std::string Text(double x, double y, std::string_view anchor, std::string_view text) {
  return absl::StrFormat(R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
                         EscapeHtml(text));
}

std::string GridLine(double x0, double y0, double x1, double y1) {
  return absl::StrFormat(R"(<path class="grid" d="M%.1f %.1fL%.1f %.1f"/>)", x0, y0, x1, y1);
}

std::string Figure(std::string_view title, double height, std::string_view shapes,
                   std::string_view legend) {
  return absl::StrFormat(R"(<figure><h3>%s</h3><svg role="img" aria-label="%s" viewBox="0 0 520 )"
                         R"(%.0f">%s</svg><figcaption>%s</figcaption></figure>)",
                         title, title, height, shapes, legend);
}

// A round distance between ticks, of which at most six reach `highest`.
double TickFor(double highest) {
  const double power = std::pow(10, std::floor(std::log10(highest / 6)));
  for (const double factor : {1, 2, 5}) {
    if (6 * factor * power >= highest) return factor * power;
  }
  return 10 * power;
}

std::string SurvivalCurve(const v1::AgentSummary& agent, double extent, std::string_view colour) {
  std::vector<double> scores;
  for (const v1::EpisodeRecord& record : agent.records()) scores.push_back(record.score());
  std::ranges::sort(scores);
  const size_t count = scores.size();
  const size_t corners = std::min<size_t>(count, 500);
  std::string path = absl::StrFormat("M%.1f %.1f", kLeft, kTop);
  for (size_t corner = 1; corner <= corners; ++corner) {
    const size_t ended = corner * count / corners;
    absl::StrAppendFormat(&path, "H%.1fV%.1f", kLeft + kWidth * scores[ended - 1] / extent,
                          kTop + kHeight * static_cast<double>(ended) / static_cast<double>(count));
  }
  return absl::StrFormat(R"(<path fill="none" stroke-width="2" stroke="%s" d="%s"/>)", colour,
                         path);
}

}  // namespace

std::string SurvivalPlot(const v1::Report& report) {
  double highest = 10;
  for (const v1::AgentSummary& agent : report.agents()) {
    for (const auto& record : agent.records()) highest = std::max(highest, record.score());
  }
  const double tick = TickFor(highest);
  const int ticks = static_cast<int>(std::ceil(highest / tick));
  std::string shapes;
  for (int i = 0; i <= ticks; ++i) {
    const double x = kLeft + kWidth * i / ticks;
    shapes += GridLine(x, kTop, x, kTop + kHeight);
    shapes += Text(x, kTop + kHeight + 16, "middle", Grouped(i * tick));
  }
  for (int percent = 0; percent <= 100; percent += 25) {
    const double y = kTop + kHeight * (100 - percent) / 100;
    shapes += GridLine(kLeft, y, kLeft + kWidth, y);
    shapes += Text(kLeft - 6, y + 4, "end", absl::StrFormat("%d%%", percent));
  }
  shapes += Text(kLeft + kWidth / 2, kTop + kHeight + 34, "middle", "score");
  std::string legend;
  for (int i = 0; i < report.agents_size(); ++i) {
    const std::string_view colour = kColours[i % kColours.size()];
    shapes += SurvivalCurve(report.agents(i), ticks * tick, colour);
    legend += Key(colour, Label(report.agents(i)));
  }
  return Figure("Episodes that got so far", kTop + kHeight + 40, shapes, legend);
}

std::string EndingsPlot(const v1::Report& report) {
  constexpr std::array kEndings = {v1::TIME_LIMIT, v1::RIVAL, v1::METEOR, v1::EDGE, v1::HOLE};
  constexpr double kRow = 50;
  constexpr double kBar = 500;
  std::string shapes;
  double y = kTop;
  for (const v1::AgentSummary& agent : report.agents()) {
    shapes += Text(0, y + 8, "start", Label(agent));
    double x = 0;
    for (size_t i = 0; i < kEndings.size(); ++i) {
      const auto count =
          std::ranges::count(agent.records(), kEndings[i], &v1::EpisodeRecord::ending);
      const double width = kBar * static_cast<double>(count) / agent.records_size();
      absl::StrAppendFormat(&shapes,
                            R"(<rect x="%.1f" y="%.1f" width="%.1f" height="22" fill="%s">)"
                            "<title>%s: %d</title></rect>",
                            x, y + 14, width, kColours[i], EndingName(kEndings[i]), count);
      x += width;
    }
    y += kRow;
  }
  std::string legend;
  for (size_t i = 0; i < kEndings.size(); ++i) legend += Key(kColours[i], EndingName(kEndings[i]));
  return Figure("How episodes ended", y, shapes, legend);
}

}  // namespace xworld
