// A progress bar on stderr, shown only if that is a terminal, and erased at the end.

#ifndef XWORLD_BASE_PROGRESS_H_
#define XWORLD_BASE_PROGRESS_H_

#include <memory>
#include <string>

namespace indicators {
class ProgressBar;
}

namespace xworld {

class Progress {
 public:
  Progress(const std::string& label, int total);
  ~Progress();

  void Show(int done);

 private:
  std::unique_ptr<indicators::ProgressBar> bar_;
  int total_;
  int shown_percent_ = -1;
};

}  // namespace xworld

#endif  // XWORLD_BASE_PROGRESS_H_
