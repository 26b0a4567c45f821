#include "render/picture/brush.h"

#include <algorithm>
#include <cmath>

#include "render/picture/shaders.h"

namespace xworld::render {
namespace {

// The sea's pattern repeats over these, so that the shader's floats stay small.
constexpr double kSeaPeriod = 4096;  // fm
constexpr int kSeaFrames = 32768;

// The first stretch of whole road from the player on, less a margin: where it begins and ends, and
// its half width.
Vec3 WholeRoadAhead(const Scene& scene) {
  constexpr float kMargin = 0.5f;
  constexpr float kFurthest = 40;  // Beyond, the margin is under a pixel.
  int first = std::clamp(SlabAt(-scene.road_start) - 1, 0, kWindowSlabs);
  while (first < kWindowSlabs && scene.slabs[first].Broken()) ++first;
  int end = first;
  while (end < kWindowSlabs && !scene.slabs[end].Broken()) ++end;
  return {scene.SlabStart(first) + kMargin, std::min(scene.SlabStart(end) - kMargin, kFurthest),
          scene.physics.RoadHalfWidth() - kMargin};
}

}  // namespace

void Brush::Prepare(Linker link) {
  backdrop_ = link(shaders::kCommon, shaders::kBackdropVertex, shaders::kBackdrop);
  road_ = link(shaders::kCommon, shaders::kVertex, shaders::kRoad);
  solid_ = link(shaders::kCommon, shaders::kVertex, shaders::kSolid);
  meteor_ = link(shaders::kCommon, shaders::kVertex, shaders::kMeteor);
  sprite_ = link(shaders::kCommon, shaders::kVertex, shaders::kSprite);
}

void Brush::Paint(const Scene& scene, const Framing& framing,
                  absl::FunctionRef<void(const Lens&, Mesh&)> annotate) {
  const Lens lens = PictureLens(framing, scene);
  Mesh mesh;
  AddWorld(scene, lens, mesh);
  AddCars(scene, lens, framing.view != View::kDriver, mesh);
  AddEffects(scene, lens, mesh);
  annotate(lens, mesh);
  AddDisplay(scene, lens, mesh);
  const auto draw = [&](GLuint program, const Layer& layer) {
    UseProgram(program, scene, lens);
    stream_.Upload(layer);
    gl_.DrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(layer.size()));
  };
  gl_.Viewport(0, 0, framing.width, framing.height);
  gl_.BlendEquation(GL_FUNC_ADD);
  gl_.BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  gl_.DepthFunc(GL_LEQUAL);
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

void Brush::UseProgram(GLuint program, const Scene& scene, const Lens& lens) const {
  gl_.UseProgram(program);
  const auto set = [&](const char* name, Vec3 v, float w) {
    gl_.Uniform4f(gl_.GetUniformLocation(program, name), v.x, v.y, v.z, w);
  };
  const float upward = use_ == Use::kShown ? 1 : -1;
  set("eye", lens.eye, scene.rain ? 1 : 0);
  set("right", lens.right, 2 * lens.focal_x / static_cast<float>(lens.width));
  set("up", lens.up, upward * 2 * lens.focal_y / static_cast<float>(lens.height));
  set("forward", lens.forward, 0);
  set("cover", WholeRoadAhead(scene), 0);
  set("drift",
      {static_cast<float>(std::fmod(scene.true_z, kSeaPeriod)),
       static_cast<float>(scene.frame % kSeaFrames), kSeaLevel},
      0);
}

}  // namespace xworld::render
