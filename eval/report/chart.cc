#include "eval/report/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <string_view>

#include "absl/strings/str_format.h"
#include "base/table.h"
#include "eval/report/escape.h"

namespace xworld {
namespace {

// Okabe and Ito's colours, which stay apart for colour-blind readers.
constexpr std::array<std::string_view, 7> kColours = {"#0072b2", "#e69f00", "#009e73", "#d55e00",
                                                      "#cc79a7", "#56b4e9", "#777777"};

// These are in the picture's units.
constexpr double kWidth = 520;
constexpr double kLeft = 72;
constexpr double kRight = 490;
constexpr double kTop = 34;
constexpr double kBottom = 274;  // A line chart's plot ends here.
constexpr double kRow = 44;
constexpr double kLetter = 6.6;  // A letter is about this wide.

// Further series step around the hues by the golden angle, so no two are alike.
std::string Colour(size_t index) {
  if (index < kColours.size()) return std::string(kColours[index]);
  return absl::StrFormat("hsl(%.0f,70%%,%d%%)",
                         std::fmod(137.508 * static_cast<double>(index), 360), 35 + index % 3 * 12);
}

// Many colours are hard to tell apart, so each further seven lines have another dash too.
std::string Stroke(size_t index) {
  constexpr std::array<std::string_view, 4> kDashes = {"none", "7 3", "2 3", "9 3 2 3"};
  return absl::StrFormat(R"(stroke="%s" stroke-width="2" stroke-dasharray="%s")", Colour(index),
                         kDashes[index / kColours.size() % kDashes.size()]);
}

// A name that is too long for the picture keeps its end, where paths differ.
std::string Shortened(std::string_view name) {
  constexpr size_t kMostBytes = 72;
  if (name.size() <= kMostBytes) return std::string(name);
  name.remove_prefix(name.size() - kMostBytes);
  while (!name.empty() && (name.front() & 0xC0) == 0x80) name.remove_prefix(1);
  return absl::StrCat("...", name);
}

std::string Text(double x, double y, std::string_view anchor, std::string_view text) {
  return absl::StrFormat(R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
                         EscapeHtml(Shortened(text)));
}

std::string Box(double x, double y, double width, double height, std::string_view colour,
                double opacity = 1) {
  return absl::StrFormat(
      R"(<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" opacity="%g"/>)", x, y, width,
      height, colour, opacity);
}

std::string GridLine(double x0, double y0, double x1, double y1) {
  return absl::StrFormat(R"(<path stroke="#888" opacity=".3" d="M%.1f %.1fL%.1f %.1f"/>)", x0, y0,
                         x1, y1);
}

// The legend goes below `bottom`.
std::string Svg(std::string_view title, std::string shapes, double bottom,
                const std::vector<std::string>& legend = {}, bool of_lines = false) {
  double x = kWidth;
  for (size_t i = 0; i < legend.size(); ++i) {
    const double width = 44 + kLetter * static_cast<double>(Shortened(legend[i]).size());
    if (x + width > kWidth) {
      x = 0;
      bottom += 18;
    }
    shapes += of_lines
                  ? absl::StrFormat(R"(<path %s d="M%.1f %.1fh24"/>)", Stroke(i), x, bottom - 4)
                  : Box(x + 14, bottom - 10, 10, 10, Colour(i));
    shapes += Text(x + 28, bottom, "start", legend[i]);
    x += width;
  }
  return absl::StrFormat(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="%1$s" width="%2$.0f" height="%3$.0f" )"
      R"(viewBox="0 0 %2$.0f %3$.0f" font-family="sans-serif" font-size="12" fill="currentColor">)"
      R"(<text y="18" font-size="15" font-weight="bold">%1$s</text>%4$s</svg>)"
      "\n",
      EscapeHtml(title), kWidth, bottom + 8, shapes);
}

// Lays an axis between two places of the picture.
class Scale {
 public:
  struct Tick {
    double place;
    std::string label;
  };

  Scale(const Axis& axis, std::vector<double> values, double from, double to)
      : from_(from), to_(to) {
    if (!axis.categories.empty()) {
      low_ = -0.5;
      high_ = static_cast<double>(axis.categories.size()) - 0.5;
      const size_t every = 1 + axis.categories.size() / 9;
      for (size_t i = 0; i < axis.categories.size(); i += every) {
        ticks_.push_back({(*this)(static_cast<double>(i)), axis.categories[i]});
      }
      return;
    }
    if (axis.from_zero || values.empty()) values.push_back(0);
    const auto [least, most] = std::ranges::minmax(values);
    const double span =
        most - least > 1e-9 * std::abs(most) ? most - least : std::max(std::abs(most), 1.0);
    const double step = RoundStep(span);
    low_ = std::floor(least / step + 1e-6) * step;
    high_ = std::max(std::ceil(most / step - 1e-6) * step, low_ + step);
    for (int i = 0; low_ + i * step < high_ + step / 2; ++i) {
      const double value = std::round(low_ / step + i) * step + 0;
      ticks_.push_back({(*this)(value), Label(axis, value, step)});
    }
  }

  double operator()(double value) const {
    return from_ + (to_ - from_) * (value - low_) / (high_ - low_);
  }
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  // Returns a round step of which at most six cover `span`.
  static double RoundStep(double span) {
    const double power = std::pow(10, std::floor(std::log10(span / 6)));
    for (const double factor : {1, 2, 5}) {
      if (6 * factor * power >= span) return factor * power;
    }
    return 10 * power;
  }

  static std::string Label(const Axis& axis, double value, double step) {
    if (axis.percent) return absl::StrFormat("%g%%", 100 * value);
    if (step >= 5e5 && value != 0) return absl::StrFormat("%gM", value / 1e6);
    return step >= 1 ? Grouped(value) : absl::StrFormat("%g", value);
  }

  double from_;
  double to_;
  double low_;
  double high_;
  std::vector<Tick> ticks_;
};

std::vector<double> AllY(const std::vector<Series>& all) {
  std::vector<double> values;
  for (const Series& series : all) {
    for (const Mark& mark : series.marks) {
      values.push_back(mark.y);
      if (mark.interval) values.insert(values.end(), {mark.interval->first, mark.interval->second});
    }
  }
  return values;
}

std::string AxisAcross(const Axis& axis, const Scale& scale, double bottom) {
  std::string shapes = Text((kLeft + kRight) / 2, bottom + 34, "middle", axis.title);
  for (const auto& [x, label] : scale.ticks()) {
    shapes += GridLine(x, kTop, x, bottom) + Text(x, bottom + 16, "middle", label);
  }
  return shapes;
}

std::string Line(const Series& series, const Scale& x, const Scale& y, size_t index) {
  const std::string colour = Colour(index);
  constexpr size_t kMostDots = 30;
  std::string line;
  std::string band;
  std::string dots;
  const auto add = [&](std::string& points, double across, double up) {
    absl::StrAppendFormat(&points, "%.1f,%.1f ", x(across), y(up));
  };
  for (const Mark& mark : series.marks) {
    add(line, mark.x, mark.y);
    add(band, mark.x, mark.interval ? mark.interval->first : mark.y);
    if (series.marks.size() > kMostDots) continue;
    absl::StrAppendFormat(&dots, R"(<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>)", x(mark.x),
                          y(mark.y), colour);
  }
  for (const Mark& mark : std::views::reverse(series.marks)) {
    add(band, mark.x, mark.interval ? mark.interval->second : mark.y);
  }
  return absl::StrFormat(R"(<polygon fill="%1$s" opacity=".2" points="%2$s"/>)"
                         R"(<polyline fill="none" %5$s points="%3$s"/>%4$s)",
                         colour, band, line, dots, Stroke(index));
}

}  // namespace

std::string LineChart(const std::string& title, const Axis& x, const Axis& y,
                      const std::vector<Series>& all) {
  std::vector<double> all_x;
  std::vector<std::string> names;
  for (const Series& series : all) {
    names.push_back(series.name);
    for (const Mark& mark : series.marks) all_x.push_back(mark.x);
  }
  const Scale across(x, all_x, kLeft, kRight);
  const Scale up(y, AllY(all), kBottom, kTop);
  std::string shapes = AxisAcross(x, across, kBottom);
  for (const auto& [place, label] : up.ticks()) {
    shapes += GridLine(kLeft, place, kRight, place) + Text(kLeft - 6, place + 4, "end", label);
  }
  absl::StrAppend(&shapes, R"svg(<g transform="rotate(-90)">)svg",
                  Text(-(kTop + kBottom) / 2, 12, "middle", y.title), "</g>");
  for (size_t i = 0; i < all.size(); ++i) shapes += Line(all[i], across, up, i);
  return Svg(title, shapes, kBottom + 38, names, /*of_lines=*/true);
}

std::string IntervalChart(const std::string& title, const Axis& axis,
                          const std::vector<Series>& all) {
  const Scale across(axis, AllY(all), kLeft, kRight);
  const double bottom = kTop + kRow * static_cast<double>(all.size());
  std::string shapes = AxisAcross(axis, across, bottom);
  for (size_t i = 0; i < all.size(); ++i) {
    const double top = kTop + kRow * static_cast<double>(i);
    const Mark& mark = all[i].marks.front();
    const auto [low, high] = mark.interval.value_or(std::pair{mark.y, mark.y});
    shapes += Text(0, top + 13, "start", all[i].name);
    shapes += Box(across(low), top + 20, across(high) - across(low), 16, Colour(i), 0.5);
    shapes += Box(across(mark.y) - 1, top + 18, 2, 20, "currentColor");
  }
  return Svg(title, shapes, bottom + 34);
}

std::string ShareChart(const std::string& title, const std::vector<std::string>& parts,
                       const std::vector<Series>& all) {
  std::string shapes;
  double top = kTop;
  for (const Series& series : all) {
    shapes += Text(0, top + 10, "start", series.name);
    double total = 0;
    for (const Mark& mark : series.marks) total += mark.y;
    double x = 0;
    for (size_t i = 0; i < parts.size(); ++i) {
      const double width = kRight * series.marks[i].y / total;
      absl::StrAppend(&shapes, "<g><title>", EscapeHtml(parts[i]), ": ", Grouped(series.marks[i].y),
                      "</title>", Box(x, top + 16, width, 22, Colour(i)), "</g>");
      x += width;
    }
    top += kRow + 6;
  }
  return Svg(title, shapes, top - 8, parts);
}

}  // namespace xworld
