// Charts as SVG that stands alone, for a page or a paper. They know nothing of the game.

#ifndef XWORLD_EVAL_REPORT_CHART_H_
#define XWORLD_EVAL_REPORT_CHART_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace xworld {

struct Axis {
  std::string title;
  // If it has any, the values 0, 1, 2... stand for these.
  std::vector<std::string> categories;
  bool percent = false;
  bool from_zero = true;
};

struct Mark {
  double x;
  double y;
  std::optional<std::pair<double, double>> interval;  // It lies around y.
};

struct Series {
  std::string name;
  std::vector<Mark> marks;  // From left to right.
};

// Draws a line for each series, in a band where it has intervals.
std::string LineChart(const std::string& title, const Axis& x, const Axis& y,
                      const std::vector<Series>& all);

// Draws a row for each series, with the y of its one mark and that one's interval.
std::string IntervalChart(const std::string& title, const Axis& axis,
                          const std::vector<Series>& all);

// Draws a bar for each series, divided by the counts that are the y of its marks, one for each of
// `parts`.
std::string ShareChart(const std::string& title, const std::vector<std::string>& parts,
                       const std::vector<Series>& all);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_CHART_H_
