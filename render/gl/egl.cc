#include "render/gl/egl.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/status.h"

namespace xworld::render {
namespace {

constexpr int kMaxDevices = 64;

using Finder = decltype(&eglGetProcAddress);

absl::Status Missing(std::string_view cause) { return absl::FailedPreconditionError(cause); }

// The system's library comes first, since that is the one that knows the GPU's driver.
absl::StatusOr<Finder> LoadEgl() {
  std::vector<const char*> paths = {"/usr/lib/x86_64-linux-gnu/libEGL.so.1",
                                    "/usr/lib/aarch64-linux-gnu/libEGL.so.1",
                                    "/usr/lib64/libEGL.so.1", "libEGL.so.1"};
  if (const char* chosen = std::getenv("XWORLD_EGL"); chosen != nullptr && *chosen != '\0') {
    paths = {chosen};
  }
  for (const char* path : paths) {
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (void* finder = library != nullptr ? dlsym(library, "eglGetProcAddress") : nullptr) {
      return reinterpret_cast<Finder>(finder);
    }
  }
  return Missing(absl::StrCat("there is no EGL (", dlerror(),
                              "); install the GPU's driver, or Mesa's libEGL"));
}

#define XW_EGL(Name) \
  reinterpret_cast<decltype(&Name)>(find(#Name))  // NOLINT(bugprone-macro-parentheses)

absl::StatusOr<Context> Open(Finder find, EGLDeviceEXT device, int number) {
  const auto failure = [&](const char* step) {
    return Missing(absl::StrFormat("EGL device %d cannot %s (error %#x)", number, step,
                                   XW_EGL(eglGetError)()));
  };
  const auto get_display =
      reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(find("eglGetPlatformDisplayEXT"));
  EGLDisplay display = get_display(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (display == EGL_NO_DISPLAY || !XW_EGL(eglInitialize)(display, nullptr, nullptr)) {
    return failure("be opened");
  }
  const EGLint wanted_config[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                  EGL_OPENGL_BIT, EGL_NONE};
  const EGLint wanted_context[] = {EGL_CONTEXT_MAJOR_VERSION,
                                   3,
                                   EGL_CONTEXT_MINOR_VERSION,
                                   3,
                                   EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                   EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                   EGL_NONE};
  EGLConfig config = nullptr;
  EGLint configs = 0;
  if (!XW_EGL(eglBindAPI)(EGL_OPENGL_API) ||
      !XW_EGL(eglChooseConfig)(display, wanted_config, &config, 1, &configs) || configs == 0) {
    return failure("do OpenGL");
  }
  EGLContext handle = XW_EGL(eglCreateContext)(display, config, EGL_NO_CONTEXT, wanted_context);
  if (handle == EGL_NO_CONTEXT ||
      !XW_EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, handle)) {
    return failure("make an OpenGL 3.3 context");
  }
  Context context;
#define XW_FIND(Name)                                                              \
  context.gl.Name = reinterpret_cast<decltype(context.gl.Name)>(find("gl" #Name)); \
  if (context.gl.Name == nullptr) return failure("find gl" #Name);
  XW_GL_FUNCTIONS(XW_FIND)
#undef XW_FIND
  context.name = absl::StrFormat("gl, device %d: %s", number,
                                 reinterpret_cast<const char*>(context.gl.GetString(GL_RENDERER)));
  return context;
}

#undef XW_EGL

// `chosen` is a device's number, or empty for any.
absl::StatusOr<Context> OpenChosen(std::string_view chosen) {
  XW_ASSIGN_OR_RETURN(const Finder find, LoadEgl());
  const auto query_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(find("eglQueryDevicesEXT"));
  const auto describe =
      reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(find("eglQueryDeviceStringEXT"));
  std::vector<EGLDeviceEXT> devices(kMaxDevices);
  EGLint count = 0;
  if (query_devices == nullptr || !query_devices(kMaxDevices, devices.data(), &count) ||
      count == 0) {
    return Missing("EGL finds no device; install the GPU's driver, or Mesa for software rendering");
  }
  if (!chosen.empty()) {
    int device = 0;
    if (!absl::SimpleAtoi(chosen, &device) || device < 0 || device >= count) {
      return Missing(absl::StrCat("EGL's devices are 0 to ", count - 1));
    }
    return Open(find, devices[device], device);
  }

  // CUDA's own devices come first, in its order, then other hardware, and last software. The driver
  // numbers only those that CUDA_VISIBLE_DEVICES leaves; the rest are someone else's.
  const auto attribute =
      reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(find("eglQueryDeviceAttribEXT"));
  const bool restricted = std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
  std::multimap<EGLAttrib, int> order;
  for (int number = 0; number < count; ++number) {
    const std::string_view extensions =
        absl::NullSafeStringView(describe(devices[number], EGL_EXTENSIONS));
    EGLAttrib rank = kMaxDevices + int{absl::StrContains(extensions, "software")};
    const bool hidden = restricted && absl::StrContains(extensions, "EGL_NV_device_cuda") &&
                        attribute != nullptr &&
                        (!attribute(devices[number], EGL_CUDA_DEVICE_NV, &rank) || rank < 0);
    if (!hidden) order.emplace(rank, number);
  }
  if (order.empty()) {
    return Missing(
        "CUDA_VISIBLE_DEVICES hides all of EGL's devices; XWORLD_EGL_DEVICE chooses one anyway");
  }
  std::string failures;
  for (const auto& [rank, number] : order) {
    absl::StatusOr<Context> context = Open(find, devices[number], number);
    if (context.ok()) return context;
    absl::StrAppend(&failures, failures.empty() ? "" : "; ", context.status().message());
  }
  return Missing(failures);
}

}  // namespace

absl::StatusOr<Context> MakeContextCurrent() {
  const std::string_view chosen = absl::NullSafeStringView(std::getenv("XWORLD_EGL_DEVICE"));
  absl::StatusOr<Context> context = OpenChosen(chosen);
  if (context.ok() || chosen.empty()) return context;
  return Invalid("XWORLD_EGL_DEVICE is '", chosen, "', but ", context.status().message());
}

}  // namespace xworld::render
