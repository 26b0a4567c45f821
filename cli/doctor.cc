// xworld doctor

#include <iostream>
#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "agents/onnx/runtime.h"
#include "base/status.h"
#include "base/table.h"
#include "base/utf8.h"
#include "base/version.h"
#include "bench/link.h"
#include "cli/command.h"
#include "cli/doctor.pb.h"
#include "cli/output.h"
#include "cli/server_flags.h"
#include "env/simd/dispatch.h"
#include "render/picture/photographer.h"
#include "viewer/video.h"

namespace xworld::cli {
namespace {

using Check = v1::Diagnosis::Check;

constexpr double kSlowRoundTrip = 0.005;  // s
constexpr double kSlowLink = 100e6;       // bytes/s

struct Options {
  ServerChoice server;
  bool json = false;
};

class Doctor {
 public:
  const v1::Diagnosis& diagnosis() const { return diagnosis_; }

  void CheckEngine() {
    Note("version", absl::StrCat("XWorld ", kVersion, ", protocol xworld.v1"));
    Note("machine", absl::StrCat(AvailableCores(), " cores and ", AvailableMemory() >> 20,
                                 " MiB of memory for this process"));
    const absl::StatusOr<Kernels> kernels = ChosenKernels();
    if (!kernels.ok()) {
      return Note("simd", kernels.status().message(), Check::FAILURE, "Unset XWORLD_SIMD.");
    }
    const bool best = kernels->name == FastestSimdTarget();
    Note("simd", kernels->name, best ? Check::OK : Check::WARNING,
         absl::StrCat("Unset XWORLD_SIMD to use the faster ", FastestSimdTarget(), "."));
  }

  void CheckMedia() {
    ThreadPool pool(1);
    const auto photographer = render::Photographer::Create(DefaultConfig().camera(), pool);
    const std::string problem = photographer.ok() ? photographer->spec().fallback()
                                                  : std::string(photographer.status().message());
    NoteOptional("opengl",
                 problem.empty() ? absl::StatusOr<std::string>(photographer->spec().renderer())
                                 : absl::UnavailableError(problem),
                 !photographer.ok()
                     ? "Correct or unset XWORLD_EGL_DEVICE."
                     : "Pictures are plain, and camera.renderer cannot be gl. Install the graphics "
                       "driver's EGL library, or Mesa's (Debian: libegl1).");
    NoteOptional("ffmpeg", viewer::FindFfmpeg(), "Only `replay --video` needs it.");
    NoteOptional("onnx", onnx::LoadRuntime(), "Only ONNX agents need it.");
  }

  void CheckServer(const ServerChoice& flags) {
    const absl::Status status = ProbeServer(flags);
    if (status.ok()) return;
    Note("server", status.message(), Check::FAILURE,
         absl::IsUnauthenticated(status)
             ? "Give the server's token in --token-file or XWORLD_TOKEN."
         : absl::IsResourceExhausted(status) ? "Close some batches, or raise that limit."
         : absl::IsUnavailable(status)
             ? "Check that `xworld serve` listens there, beyond loopback if it is on another "
               "machine. Give the token that it made, or for a certificate of your own, start the "
               "address with tls:// and give its --tls-ca."
             : "Correct that flag or variable.");
  }

 private:
  void Note(std::string_view name, std::string_view found, Check::Grade grade = Check::OK,
            std::string_view fix = "") {
    Check& check = *diagnosis_.add_checks();
    check.set_name(name);
    check.set_grade(grade);
    check.set_found(AsUtf8(found));
    if (grade != Check::OK) check.set_fix(fix);
  }

  void NoteOptional(std::string_view name, const absl::StatusOr<std::string>& found,
                    std::string_view fix) {
    found.ok() ? Note(name, *found) : Note(name, found.status().message(), Check::WARNING, fix);
  }

  absl::Status ProbeServer(const ServerChoice& flags) {
    XW_ASSIGN_OR_RETURN(const Dialled server, Dial(flags));
    XW_ASSIGN_OR_RETURN(const v1::ServerStatus status, AskStatus(server.endpoint));
    Note("server",
         absl::StrFormat("XWorld %s %s, %d threads on %s", status.version(),
                         server.own_server ? "in this process" : "at " + flags.address,
                         status.threads(), status.simd_target()),
         status.version() == kVersion ? Check::OK : Check::WARNING,
         "Upgrade the older side to get all features.");

    XW_ASSIGN_OR_RETURN(const Link link, MeasureLink(server.endpoint, status));
    Note("round_trip", absl::StrFormat("%.2f ms", 1000 * link.round_trip),
         link.round_trip < kSlowRoundTrip ? Check::OK : Check::WARNING,
         "Send the agent to the server with rollout(), or overlap envs with send() and recv().");
    Note("bandwidth",
         absl::StrFormat("%s MB/s, or %s state observations a second, with %s games",
                         Grouped(link.bytes_per_second / 1e6),
                         Grouped(link.observations_per_second), Grouped(link.games)),
         link.bytes_per_second > kSlowLink ? Check::OK : Check::WARNING,
         "The link limits the speed. Move the server closer, and compress pixels.");
    return absl::OkStatus();
  }

  v1::Diagnosis diagnosis_;
};

absl::Status Diagnose(const Options& options) {
  Doctor doctor;
  doctor.CheckEngine();
  doctor.CheckMedia();
  doctor.CheckServer(options.server);
  if (options.json) PrintJson(doctor.diagnosis());
  bool failed = false;
  for (const Check& check : doctor.diagnosis().checks()) {
    failed |= check.grade() == Check::FAILURE;
    if (options.json) continue;
    std::cout << absl::StrFormat("%-9s%-12s%s\n",
                                 absl::AsciiStrToLower(Check::Grade_Name(check.grade())),
                                 check.name(), check.found());
    if (!check.fix().empty()) std::cout << absl::StrFormat("%21s%s\n", "", check.fix());
  }
  return failed ? absl::FailedPreconditionError("a check failed") : absl::OkStatus();
}

}  // namespace

Run DefineDoctor(Flags& flags) {
  const auto options = std::make_shared<Options>();
  AddServerFlags(flags, options->server, "Check this running server instead of starting one");
  flags.AddJson(options->json);
  return [options] { return Diagnose(*options); };
}

}  // namespace xworld::cli
