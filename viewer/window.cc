#include "viewer/window.h"

#include <SDL3/SDL.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "absl/strings/str_format.h"
#include "base/status.h"

namespace xworld::viewer {
namespace {

#define XW_SDL_FUNCTIONS(X)       \
  X(CreateTexture)                \
  X(CreateWindowAndRenderer)      \
  X(DestroyRenderer)              \
  X(DestroyWindow)                \
  X(GetError)                     \
  X(GetVersion)                   \
  X(Init)                         \
  X(PollEvent)                    \
  X(Quit)                         \
  X(RenderClear)                  \
  X(RenderDebugText)              \
  X(RenderPresent)                \
  X(RenderTexture)                \
  X(SetHint)                      \
  X(SetRenderDrawColor)           \
  X(SetRenderLogicalPresentation) \
  X(SetWindowTitle)               \
  X(UpdateTexture)

struct Sdl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define XW_MEMBER(name) decltype(&SDL_##name) name;
  XW_SDL_FUNCTIONS(XW_MEMBER)
#undef XW_MEMBER
};

// The text is 8 pixels high and wide, and three lines of it lie under the picture.
constexpr int kLineHeight = 12;
constexpr int kMargin = 4;
constexpr int kTextHeight = 3 * kLineHeight + kMargin;
constexpr int kTextWidth = 640;

absl::StatusOr<Sdl> LoadSdl() {
  const auto variable = [](const char* name) {
    return std::string(absl::NullSafeStringView(std::getenv(name)));
  };
  std::vector<std::string> places = {variable("XWORLD_SDL")};
  if (places[0].empty()) places = {"libSDL3.so.0", variable("CONDA_PREFIX") + "/lib/libSDL3.so.0"};
  void* library = nullptr;
  std::string cause;
  for (size_t i = 0; i < places.size() && library == nullptr; ++i) {
    library = dlopen(places[i].c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr && i == 0) cause = dlerror();
  }
  if (library == nullptr) {
    return absl::NotFoundError(
        absl::StrCat("SDL 3 cannot be loaded (", cause,
                     "); install it (Debian: libsdl3-0, conda-forge: sdl3), or set XWORLD_SDL"));
  }
  Sdl sdl;
#define XW_LOAD(name)                                                            \
  sdl.name = reinterpret_cast<decltype(sdl.name)>(dlsym(library, "SDL_" #name)); \
  if (sdl.name == nullptr) return absl::NotFoundError("the SDL library is not 3.2 or later");
  XW_SDL_FUNCTIONS(XW_LOAD)
#undef XW_LOAD
  return sdl;
}

int KeyOf(SDL_Keycode code) {
  switch (code) {
    case SDLK_LEFT:
      return kLeft;
    case SDLK_RIGHT:
      return kRight;
    case SDLK_UP:
      return kUp;
    case SDLK_DOWN:
      return kDown;
    case SDLK_HOME:
      return kHome;
    case SDLK_END:
      return kEnd;
    case SDLK_LSHIFT:
    case SDLK_RSHIFT:
      return kShift;
    case SDLK_ESCAPE:
      return kQuit;
    default:
      return static_cast<int>(std::min<SDL_Keycode>(code, kOtherKey));
  }
}

class SdlWindow final : public Window {
 public:
  explicit SdlWindow(const Sdl& sdl) : sdl_(sdl) {}
  ~SdlWindow() override {
    if (renderer_ != nullptr) sdl_.DestroyRenderer(renderer_);
    if (window_ != nullptr) sdl_.DestroyWindow(window_);
    sdl_.Quit();
  }

  absl::Status Create(int width, int height) {
    // SDL would otherwise settle for a window that nobody can see. Its variables override hints.
    // Wayland's library complains aloud if it is tried with neither of these.
    const bool wayland =
        std::getenv("WAYLAND_DISPLAY") != nullptr || std::getenv("XDG_RUNTIME_DIR") != nullptr;
    sdl_.SetHint(SDL_HINT_VIDEO_DRIVER, wayland ? "x11,wayland" : "x11");
    sdl_.SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    // The pictures' own OpenGL may be another library than the desktop's, and two do not mix.
    sdl_.SetHint(SDL_HINT_RENDER_DRIVER, "software");
    if (std::getenv("DISPLAY") != nullptr) sdl_.SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    if (!sdl_.Init(SDL_INIT_VIDEO)) {
      return Failure("there is no display for a window; `replay --video` needs none");
    }
    const int whole_width = std::max(width, kTextWidth);
    place_ = {static_cast<float>(whole_width - width) / 2, 0, static_cast<float>(width),
              static_cast<float>(height)};
    const bool opened =
        sdl_.CreateWindowAndRenderer("XWorld", whole_width, height + kTextHeight,
                                     SDL_WINDOW_RESIZABLE, &window_, &renderer_) &&
        sdl_.SetRenderLogicalPresentation(renderer_, whole_width, height + kTextHeight,
                                          SDL_LOGICAL_PRESENTATION_LETTERBOX);
    if (opened) {
      texture_ = sdl_.CreateTexture(renderer_, SDL_PIXELFORMAT_RGB24, SDL_TEXTUREACCESS_STREAMING,
                                    width, height);
    }
    return texture_ != nullptr ? absl::OkStatus() : Failure("cannot open a window");
  }

  std::vector<int> Pressed() override {
    std::vector<int> keys;
    for (SDL_Event event; sdl_.PollEvent(&event);) {
      if (event.type == SDL_EVENT_QUIT) keys.push_back(kQuit);
      if (event.type == SDL_EVENT_KEY_UP) held_.erase(KeyOf(event.key.key));
      if (event.type == SDL_EVENT_KEY_DOWN) held_.insert(keys.emplace_back(KeyOf(event.key.key)));
    }
    return keys;
  }

  bool Held(int key) const override { return held_.contains(key); }

  absl::Status Show(const render::Image& image, const std::string& status,
                    std::span<const char* const, 2> help) override {
    sdl_.SetRenderDrawColor(renderer_, 0, 0, 0, 255);
    sdl_.RenderClear(renderer_);
    sdl_.UpdateTexture(texture_, nullptr, image.pixels.data(), 3 * image.width);
    sdl_.RenderTexture(renderer_, texture_, nullptr, &place_);
    float y = place_.h + kMargin;
    uint8_t grey = 255;
    for (const char* line : {status.c_str(), help[0], help[1]}) {
      sdl_.SetRenderDrawColor(renderer_, grey, grey, grey, 255);
      sdl_.RenderDebugText(renderer_, kMargin, y, line);
      y += kLineHeight;
      grey = 160;
    }
    if (!sdl_.RenderPresent(renderer_)) return Failure("cannot draw in the window");
    if (status != status_) sdl_.SetWindowTitle(window_, ("XWorld: " + status).c_str());
    status_ = status;
    return absl::OkStatus();
  }

 private:
  absl::Status Failure(std::string_view what) const {
    return absl::UnavailableError(absl::StrCat(what, " (SDL: ", sdl_.GetError(), ")"));
  }

  const Sdl sdl_;
  SDL_Window* window_ = nullptr;
  SDL_Renderer* renderer_ = nullptr;
  SDL_Texture* texture_ = nullptr;  // Goes with the renderer.
  SDL_FRect place_ = {};
  std::set<int> held_;
  std::string status_;
};

}  // namespace

absl::StatusOr<std::string> FindSdl() {
  XW_ASSIGN_OR_RETURN(const Sdl sdl, LoadSdl());
  const int version = sdl.GetVersion();
  return absl::StrFormat("%d.%d.%d", SDL_VERSIONNUM_MAJOR(version), SDL_VERSIONNUM_MINOR(version),
                         SDL_VERSIONNUM_MICRO(version));
}

absl::StatusOr<std::unique_ptr<Window>> Window::Open(int width, int height) {
  XW_ASSIGN_OR_RETURN(const Sdl sdl, LoadSdl());
  auto window = std::make_unique<SdlWindow>(sdl);
  XW_RETURN_IF_ERROR(window->Create(width, height));
  return window;
}

}  // namespace xworld::viewer
