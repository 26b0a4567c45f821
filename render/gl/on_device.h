// A pixel source whose OpenGL side is made, used and freed on its device's thread.

#ifndef XWORLD_RENDER_GL_ON_DEVICE_H_
#define XWORLD_RENDER_GL_ON_DEVICE_H_

#include <algorithm>
#include <memory>
#include <utility>

#include "base/cancel_scope.h"
#include "base/status.h"
#include "env/batch/pixel_source.h"
#include "render/camera.h"
#include "render/gl/device.h"

namespace xworld::render {

// `Drawer` is constructed from (gl, camera, extras...), and has Prepare(device) and Draw(shots).
template <typename Drawer>
class OnDevice final : public PixelSource {
 public:
  template <typename... Extras>
  static absl::StatusOr<std::unique_ptr<PixelSource>> Make(const Camera& camera,
                                                           const v1::PixelSpec& spec,
                                                           Extras&... extras) {
    XW_ASSIGN_OR_RETURN(Device * device, Device::Get());
    auto source = std::make_unique<OnDevice>(*device, camera, spec);
    XW_RETURN_IF_ERROR(device->Run([&](const Gl& gl) {
      source->drawer_ = std::make_unique<Drawer>(gl, camera, extras...);
      return source->drawer_->Prepare(*device);
    }));
    return source;
  }

  OnDevice(Device& device, const Camera& camera, v1::PixelSpec spec)
      : device_(device),
        spec_(std::move(spec)),
        shots_per_turn_(std::max(kPixelsPerTurn / (camera.width() * camera.height()), 1)) {
    spec_.set_renderer(device.name());
  }

  ~OnDevice() override {
    const auto free = [this](const Gl& /*gl*/) {
      drawer_.reset();
      return absl::OkStatus();
    };
    device_.Run(free).IgnoreError();
  }

  const v1::PixelSpec& spec() const override { return spec_; }

  absl::Status Draw(std::span<const Shot> shots) override {
    while (!shots.empty()) {
      const std::span<const Shot> some = shots.first(std::min(shots.size(), shots_per_turn_));
      XW_RETURN_IF_ERROR(device_.Run([&](const Gl& /*gl*/) { return drawer_->Draw(some); }));
      shots = shots.subspan(some.size());
      CancelScope::Check();
    }
    return absl::OkStatus();
  }

 private:
  // A large batch takes several turns on the device, so that others get theirs in between.
  static constexpr int kPixelsPerTurn = 1 << 22;

  Device& device_;
  v1::PixelSpec spec_;
  size_t shots_per_turn_;
  std::unique_ptr<Drawer> drawer_;
};

}  // namespace xworld::render

#endif  // XWORLD_RENDER_GL_ON_DEVICE_H_
