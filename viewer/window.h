// A window and its keyboard. SDL is loaded only when one is asked for, and only window.cc sees it.

#ifndef XWORLD_VIEWER_WINDOW_H_
#define XWORLD_VIEWER_WINDOW_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "render/picture/photographer.h"

namespace xworld::viewer {

// Loads SDL 3, and gives its version.
absl::StatusOr<std::string> FindSdl();

// The keys without a character. The others are their character, in lower case.
enum Key : int16_t { kOtherKey = 256, kLeft, kRight, kUp, kDown, kHome, kEnd, kShift, kQuit };

class Window {
 public:
  static absl::StatusOr<std::unique_ptr<Window>> Open(int width, int height);
  virtual ~Window() = default;

  // The keys pressed or repeated since the last call. Escape and closing the window are kQuit.
  virtual std::vector<int> Pressed() = 0;
  // As of that call.
  virtual bool Held(int key) const = 0;

  // `status` goes in the title and under the picture, with two lines of `help`.
  virtual absl::Status Show(const render::Image& image, const std::string& status,
                            std::span<const char* const, 2> help) = 0;
};

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_WINDOW_H_
