#include "viewer/video.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <span>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/status.h"
#include "env/rules/constants.h"
#include "viewer/interrupt.h"

namespace xworld::viewer {
namespace {

// A GIF counts time in hundredths of a second, and this many frames make five of them.
constexpr int kFramesPerGifPicture = 3;
// ffmpeg holds all of a GIF's pictures while it chooses their palette, at four bytes a pixel.
constexpr int64_t kMaxGifPixels = int64_t{1} << 29;

// Players guess an untagged stream's colours from its size. The quality is for an ffmpeg without
// H.264, whose MPEG-4 would otherwise get 200 kb/s.
constexpr const char* kMp4Options =
    "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc bt709 "
    "-pix_fmt yuv420p -q:v 3 -movflags +faststart -f mp4";

// ffmpeg, reading from a pipe.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() {
    if (process_ != 0) kill(process_, SIGKILL);
    Finish().IgnoreError();
  }

  absl::Status Start(std::vector<std::string> command) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
    pipe_ = ends[1];
    std::signal(SIGPIPE, SIG_IGN);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    const int error =
        posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    return error == 0 ? absl::OkStatus() : absl::ErrnoToStatus(error, "cannot run " + command[0]);
  }

  // Returns false if ffmpeg has stopped reading.
  bool Feed(std::span<const uint8_t> bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(pipe_, bytes.data(), bytes.size());
      if (written < 0) return false;
      bytes = bytes.subspan(written);
    }
    return true;
  }

  absl::Status Finish() {
    if (pipe_ >= 0) close(std::exchange(pipe_, -1));
    int status = 0;
    if (process_ != 0) waitpid(std::exchange(process_, 0), &status, 0);
    return status == 0 ? absl::OkStatus() : absl::InternalError("ffmpeg failed");
  }

 private:
  pid_t process_ = 0;
  int pipe_ = -1;
};

absl::Status CheckVideo(const std::string& path, bool gif, const Config::Camera& camera,
                        int frames) {
  if (frames <= 0) return Invalid("--to must be after --from");
  if (gif) {
    const int64_t most = kMaxGifPixels / camera.width() / camera.height() * kFramesPerGifPicture;
    if (frames <= most) return absl::OkStatus();
    return Invalid("a GIF of this size can hold ", most, " frames, not ", frames,
                   "; choose some with --from and --to, or write an .mp4");
  }
  if (!absl::EndsWithIgnoreCase(path, ".mp4")) {
    return Invalid("--video must end in .mp4 or .gif, but is ", path);
  }
  if (camera.width() % 2 != 0 || camera.height() % 2 != 0) {
    return Invalid("an MP4's --size must have an even width and height");
  }
  return absl::OkStatus();
}

std::vector<std::string> Command(const std::string& ffmpeg, bool gif, const Config::Camera& camera,
                                 const std::string& out) {
  // Without -xerror, some versions of ffmpeg report success when they cannot write a file's end.
  const std::string options = absl::StrCat(
      "-xerror -loglevel error -y -f rawvideo -pixel_format rgb24 -video_size ", camera.width(),
      "x", camera.height(), " -framerate ", kFramesPerSecond / (gif ? kFramesPerGifPicture : 1),
      " -i pipe:0 ",
      gif ? "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none -f gif" : kMp4Options);
  std::vector<std::string> command = absl::StrSplit(options, ' ');
  command.insert(command.begin(), ffmpeg);
  command.push_back("file:" + out);  // Otherwise a name with a colon could be a protocol's.
  return command;
}

}  // namespace

absl::StatusOr<std::string> FindFfmpeg() {
  if (const char* named = std::getenv("XWORLD_FFMPEG"); named != nullptr && *named != '\0') {
    if (access(named, X_OK) == 0) return named;
    return absl::ErrnoToStatus(errno, absl::StrCat("cannot run XWORLD_FFMPEG, ", named));
  }
  for (const std::string_view folder :
       absl::StrSplit(absl::NullSafeStringView(std::getenv("PATH")), ':', absl::SkipEmpty())) {
    std::string program = absl::StrCat(folder, "/ffmpeg");
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return absl::NotFoundError(
      "ffmpeg is not on PATH; install it (Debian and conda-forge: ffmpeg), or set XWORLD_FFMPEG");
}

absl::Status WriteVideo(const std::string& path, const Config::Camera& camera, int from, int to,
                        absl::FunctionRef<absl::StatusOr<render::Image>(int)> shoot) {
  const bool gif = absl::EndsWithIgnoreCase(path, ".gif");
  XW_RETURN_IF_ERROR(CheckVideo(path, gif, camera, to - from));
  XW_ASSIGN_OR_RETURN(const std::string ffmpeg, FindFfmpeg());
  const InterruptWatch watch;
  PartialFile partial(path);
  XW_RETURN_IF_ERROR(partial.Open());

  Encoder encoder;
  XW_RETURN_IF_ERROR(encoder.Start(Command(ffmpeg, gif, camera, partial.name())));
  Progress progress("drawing", to - from);
  bool fed = true;
  for (int frame = from; frame < to && fed && !InterruptWatch::Interrupted();) {
    frame = std::min(frame + (gif ? kFramesPerGifPicture : 1), to);
    XW_ASSIGN_OR_RETURN(const render::Image image, shoot(frame));
    fed = encoder.Feed(image.pixels);
    progress.Show(frame - from);
  }
  const absl::Status encoded = InterruptWatch::Interrupted() ? absl::OkStatus() : encoder.Finish();
  if (InterruptWatch::Interrupted()) {
    return absl::CancelledError("interrupted; no video was written");
  }
  XW_RETURN_IF_ERROR(encoded);
  if (!fed) return absl::InternalError("ffmpeg stopped early");
  return partial.Commit({.replace = true});
}

}  // namespace xworld::viewer
