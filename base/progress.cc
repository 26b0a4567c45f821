#include "base/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iostream>

#include "base/utf8.h"
#include "indicators/progress_bar.hpp"

namespace xworld {

Progress::Progress(const std::string& label, int total) : total_(total) {
  if (total <= 0 || isatty(STDERR_FILENO) == 0) return;
  // Unlike std::cerr, std::clog may send control codes.
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(
      option::Stream{std::clog}, option::PrefixText{Printable(label) + " "}, option::BarWidth{30},
      option::ShowPercentage{true}, option::ShowElapsedTime{true});
  Show(0);
}

Progress::~Progress() {
  if (bar_) std::clog << "\r\033[K";
}

void Progress::Show(int done) {
  if (!bar_) return;
  // A full bar would move to the next line, where it could not be erased.
  const int percent = static_cast<int>(std::min<int64_t>(int64_t{100} * done / total_, 99));
  if (percent == shown_percent_) return;
  shown_percent_ = percent;
  bar_->set_progress(percent);
}

}  // namespace xworld
