// Draws the picture for people with multisampling, and reads it back.

#include "render/picture/painter.h"

#include "render/gl/objects.h"
#include "render/gl/on_device.h"
#include "render/observation/channels.h"
#include "render/picture/brush.h"

namespace xworld::render {
namespace {

constexpr int kSamples = 4;  // Every OpenGL 3.3 has this many.

static_assert(static_cast<int>(View::kTop) == Camera::TOP);

class Painter {
 public:
  Painter(const Gl& gl, const Camera& camera)
      : gl_(gl),
        framing_{camera.width(), camera.height(), static_cast<View>(camera.view())},
        canvas_(gl, GL_RGBA8, camera.width(), camera.height(), kSamples),
        resolved_(gl, GL_RGBA8, camera.width(), camera.height()),
        brush_(gl, Brush::Use::kReadBack) {}

  absl::Status Prepare(Device& device) {
    absl::Status linked;
    brush_.Prepare([&](const char* common, const char* vertex, const char* fragment) {
      const absl::StatusOr<GLuint> program = device.Program(common, vertex, fragment);
      linked.Update(program.status());
      return program.value_or(0);
    });
    XW_RETURN_IF_ERROR(linked);
    XW_RETURN_IF_ERROR(canvas_.Check());
    return resolved_.Check();
  }

  absl::Status Draw(std::span<const Shot> shots) {
    const int width = framing_.width;
    const int height = framing_.height;
    gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    gl_.PixelStorei(GL_PACK_ALIGNMENT, 1);
    for (const Shot& shot : shots) {
      canvas_.Bind(GL_FRAMEBUFFER);
      brush_.Paint(MakeScene(*shot.game, shot.player, shot.pressed), framing_);
      resolved_.Bind(GL_DRAW_FRAMEBUFFER);
      gl_.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT,
                          GL_NEAREST);
      resolved_.Bind(GL_READ_FRAMEBUFFER);
      gl_.ReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, shot.pixels);
    }
    return absl::OkStatus();
  }

 private:
  const Gl& gl_;
  Framing framing_;
  Target canvas_;
  Target resolved_;
  Brush brush_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlPainter(const Camera& camera) {
  return OnDevice<Painter>::Make(camera, DescribePixels(camera));
}

}  // namespace xworld::render
