#include "render/observation/cpu.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "configs/config.h"
#include "render/observation/channels.h"
#include "render/observation/fill.h"
#include "render/observation/shapes.h"

namespace xworld::render {
namespace {

class CpuRenderer final : public PixelSource {
 public:
  CpuRenderer(const Camera& camera, ThreadPool& pool, std::string_view fallback)
      : camera_(camera), pool_(pool), spec_(DescribePixels(camera)) {
    spec_.set_renderer("cpu");
    spec_.set_fallback(fallback);
  }

  const v1::PixelSpec& spec() const override { return spec_; }

  absl::Status Draw(std::span<const Shot> shots) override {
    const int keys_needed = KeyStride(camera_.width()) * camera_.height();
    const int grain = std::max((1 << 15) / keys_needed, 1);
    const int picture_bytes = camera_.width() * camera_.height() * spec_.channels_size();
    const auto count = static_cast<int>(shots.size());
    pool_.For(count, grain, [&](int begin, int end) {
      thread_local std::vector<Shape> shapes;
      thread_local std::vector<int32_t> keys;
      shapes.reserve(kMaxShapes);
      keys.resize(keys_needed);
      for (int i = begin; i < end; ++i) {
        const Shot& shot = shots[i];
        const Scene scene = MakeScene(*shot.game, shot.player);
        if (i + 1 < count) Prefetch(std::as_bytes(std::span(shots[i + 1].game, 1)));
        const Lens lens = ObservationLens(camera_, scene);
        shapes.clear();
        ListShapes(scene, lens, camera_.view(), shapes);
        std::memset(keys.data(), 0, keys_needed * sizeof(int32_t));
        Fill(shapes, lens, keys.data(), std::as_bytes(std::span(shot.pixels, picture_bytes)));
        WriteChannels(camera_, Backdrop(scene, lens), keys.data(), shot.pixels);
      }
      // Only an observation's worth is kept, since the server's quota does not count this.
      if (keys_needed > KeyStride(kMaxCameraSide) * kMaxCameraSide) keys = std::vector<int32_t>();
    });
    return absl::OkStatus();
  }

 private:
  Camera camera_;
  ThreadPool& pool_;
  v1::PixelSpec spec_;
};

}  // namespace

std::unique_ptr<PixelSource> MakeCpuRenderer(const Camera& camera, ThreadPool& pool,
                                             std::string_view fallback) {
  return std::make_unique<CpuRenderer>(camera, pool, fallback);
}

}  // namespace xworld::render
