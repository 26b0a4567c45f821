// Draws the picture for people, with multisampling.

#include "render/picture/painter.h"

#include <cmath>

#include "render/gl/objects.h"
#include "render/gl/on_device.h"
#include "render/observation/develop.h"
#include "render/picture/picture.h"
#include "render/picture/shaders.h"

namespace xworld::render {
namespace {

constexpr int kSamples = 4;  // Every OpenGL 3.3 has this many.

// The sea's pattern repeats over these, so that the shader's floats stay small.
constexpr double kSeaPeriod = 4096;  // fm
constexpr int kSeaFrames = 32768;

class Painter {
 public:
  Painter(const Gl& gl, const Camera& camera)
      : gl_(gl),
        camera_(camera),
        canvas_(gl, GL_RGBA8, camera.width(), camera.height(), kSamples),
        resolved_(gl, GL_RGBA8, camera.width(), camera.height()),
        stream_(gl, {3, 4, 4}) {}

  absl::Status Prepare(Device& device) {
    XW_ASSIGN_OR_RETURN(
        backdrop_, device.Program(shaders::kCommon, shaders::kBackdropVertex, shaders::kBackdrop));
    for (const auto& [program, source] : {std::pair<GLuint*, const char*>{&road_, shaders::kRoad},
                                          {&solid_, shaders::kSolid},
                                          {&meteor_, shaders::kMeteor},
                                          {&sprite_, shaders::kSprite}}) {
      XW_ASSIGN_OR_RETURN(*program, device.Program(shaders::kCommon, shaders::kVertex, source));
    }
    XW_RETURN_IF_ERROR(canvas_.Check());
    return resolved_.Check();
  }

  absl::Status Draw(std::span<const Shot> shots) {
    const int width = camera_.width();
    const int height = camera_.height();
    gl_.Viewport(0, 0, width, height);
    gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    gl_.PixelStorei(GL_PACK_ALIGNMENT, 1);
    gl_.BlendEquation(GL_FUNC_ADD);
    gl_.BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    gl_.DepthFunc(GL_LEQUAL);
    for (const Shot& shot : shots) {
      canvas_.Bind(GL_FRAMEBUFFER);
      Paint(MakeScene(*shot.game, shot.player));
      resolved_.Bind(GL_DRAW_FRAMEBUFFER);
      gl_.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT,
                          GL_NEAREST);
      resolved_.Bind(GL_READ_FRAMEBUFFER);
      gl_.ReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, shot.pixels);
    }
    return absl::OkStatus();
  }

 private:
  void Paint(const Scene& scene) {
    const Lens lens = PictureLens(camera_, scene);
    Mesh mesh;
    AddWorld(scene, lens, mesh);
    AddCars(scene, lens, camera_.view() != Camera::DRIVER, mesh);
    AddEffects(scene, lens, mesh);
    AddDisplay(scene, lens, mesh);
    const auto draw = [&](GLuint program, const Layer& layer) {
      Use(program, scene, lens);
      stream_.Upload(layer);
      gl_.DrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(layer.size()));
    };
    gl_.Disable(GL_BLEND);
    gl_.Enable(GL_DEPTH_TEST);
    gl_.DepthMask(GL_TRUE);
    gl_.Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw(solid_, mesh.solids);
    draw(meteor_, mesh.meteors);
    draw(road_, mesh.road);
    draw(backdrop_, Layer(3));  // One triangle over the whole picture, which its shader places.
    gl_.DepthMask(GL_FALSE);
    gl_.Enable(GL_BLEND);
    draw(sprite_, mesh.sprites);
    gl_.Disable(GL_DEPTH_TEST);
    draw(sprite_, mesh.display);
  }

  void Use(GLuint program, const Scene& scene, const Lens& lens) const {
    gl_.UseProgram(program);
    const auto set = [&](const char* name, Vec3 v, float w) {
      gl_.Uniform4f(gl_.GetUniformLocation(program, name), v.x, v.y, v.z, w);
    };
    set("eye", lens.eye, scene.rain ? 1 : 0);
    set("right", lens.right, 2 * lens.focal_x / static_cast<float>(lens.width));
    set("up", lens.up, 2 * lens.focal_y / static_cast<float>(lens.height));
    set("forward", lens.forward, 0);
    set("drift",
        {static_cast<float>(std::fmod(scene.true_z, kSeaPeriod)),
         static_cast<float>(scene.frame % kSeaFrames), kSeaLevel},
        0);
  }

  const Gl& gl_;
  Camera camera_;
  Target canvas_;
  Target resolved_;
  VertexStream<Vertex> stream_;
  GLuint backdrop_ = 0;
  GLuint road_ = 0;
  GLuint solid_ = 0;
  GLuint meteor_ = 0;
  GLuint sprite_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlPainter(const Camera& camera) {
  return OnDevice<Painter>::Make(camera, DescribePixels(camera));
}

}  // namespace xworld::render
