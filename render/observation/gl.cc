// Pixel observations through OpenGL. Many games' views are stacked in one tall atlas, which takes
// one draw call. While one atlas is drawn and read back, the one before it becomes channels.

#include "render/observation/gl.h"

#include <algorithm>
#include <array>
#include <vector>

#include "render/gl/objects.h"
#include "render/gl/on_device.h"
#include "render/observation/channels.h"
#include "render/observation/shapes.h"

namespace xworld::render {
namespace {

constexpr int kAtlasRows = 4096;

// A corner of a shape's rectangle. That lies within its own view, so no view bleeds into another.
struct Corner {
  float x;
  float y;
  Vec3 a;
  float first_row;  // The view's, in the atlas.
  Vec3 b;
  float kind;
  Vec3 c;
  float material;
};

constexpr char kVertexShader[] = R"(
layout(location = 0) in vec2 position;
layout(location = 1) in vec4 in_a;
layout(location = 2) in vec4 in_b;
layout(location = 3) in vec4 in_c;
flat out vec4 a, b, c;
void main() {
  gl_Position = vec4(position, 0, 1);
  a = in_a;
  b = in_b;
  c = in_c;
})";

// See Shape. Keys are blended with a maximum, which stands in for a depth buffer.
constexpr char kFragmentShader[] = R"(
uniform vec4 lens;  // The middle of a view, and the inverse focal lengths.
flat in vec4 a, b, c;
out float key;
void main() {
  vec3 ray = vec3((gl_FragCoord.xy - vec2(0, a.w) - lens.xy) * lens.zw, 1);
  float u = dot(ray, a.xyz), v = dot(ray, b.xyz), w = dot(ray, c.xyz);
  float margin = min(min(u, w - u), min(v, w - v));
  if (b.w == 1) margin = u * (w - u) + v * (w - v) - 0.25 * w * w;
  if (b.w == 2) {
    margin = u * u - dot(ray, ray) * b.x;
    w = (u + sqrt(abs(margin))) / b.x;
  }
  key = margin >= 0 ? intBitsToFloat(floatBitsToInt(w) & ~31 | int(c.w)) : 0;
})";
static_assert(Shape::kEllipse == 1 && Shape::kSphere == 2 && kMaterialMask == 31);

class Atlas {
 public:
  Atlas(const Gl& gl, const Camera& camera, ThreadPool& pool)
      : gl_(gl),
        camera_(camera),
        pool_(pool),
        stride_(KeyStride(camera.width())),
        views_(kAtlasRows / camera.height()),
        target_(gl, GL_R32F, stride_, kAtlasRows),
        stream_(gl, {2, 4, 4, 4}),
        indices_(gl),
        readbacks_{Readback{.buffer = Buffer(gl)}, Readback{.buffer = Buffer(gl)}} {}

  absl::Status Prepare(Device& device) {
    XW_ASSIGN_OR_RETURN(program_, device.Program("", kVertexShader, kFragmentShader));
    std::vector<uint32_t> indices;
    for (int shape = 0; shape < views_ * kMaxShapes; ++shape) {
      for (const int corner : {0, 1, 2, 2, 1, 3}) indices.push_back(4 * shape + corner);
    }
    stream_.Upload({});
    gl_.BindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_.id());
    gl_.BufferData(GL_ELEMENT_ARRAY_BUFFER, std::span(indices).size_bytes(), indices.data(),
                   GL_STATIC_DRAW);
    for (Readback& readback : readbacks_) {
      gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, readback.buffer.id());
      gl_.BufferData(GL_PIXEL_PACK_BUFFER, KeyBytes(views_), nullptr, GL_STREAM_READ);
      readback.backdrops.resize(views_);
    }
    return target_.Check();
  }

  absl::Status Draw(std::span<const Shot> shots) {
    target_.Bind(GL_FRAMEBUFFER);
    gl_.Viewport(0, 0, stride_, kAtlasRows);
    gl_.UseProgram(program_);
    gl_.Disable(GL_DEPTH_TEST);
    gl_.Enable(GL_BLEND);
    gl_.BlendEquation(GL_MAX);
    readbacks_[1].shots = {};
    for (int turn = 0; !shots.empty() || !readbacks_[1 - turn].shots.empty(); turn = 1 - turn) {
      readbacks_[turn].shots = shots.first(std::min<size_t>(views_, shots.size()));
      shots = shots.subspan(readbacks_[turn].shots.size());
      Start(readbacks_[turn]);
      XW_RETURN_IF_ERROR(Finish(readbacks_[1 - turn]));
    }
    return absl::OkStatus();
  }

 private:
  // An atlas on its way back from the device.
  struct Readback {
    Buffer buffer;
    std::span<const Shot> shots;
    std::vector<Backdrop> backdrops;
  };

  GLsizeiptr KeyBytes(size_t views) const {
    return views * camera_.height() * stride_ * sizeof(int32_t);
  }

  void Start(Readback& readback) {
    if (readback.shots.empty()) return;
    corners_.clear();
    int first_row = 0;
    for (size_t view = 0; view < readback.shots.size(); ++view, first_row += camera_.height()) {
      const Scene scene = MakeScene(*readback.shots[view].game, readback.shots[view].player);
      const Lens lens = ObservationLens(camera_, scene);
      readback.backdrops[view] = Backdrop(scene, lens);
      shapes_.clear();
      ListShapes(scene, lens, camera_.view(), shapes_);
      for (const Shape& shape : shapes_) AddCorners(shape, first_row);
    }
    const Lens& lens = readback.backdrops.front().lens;
    gl_.Uniform4f(gl_.GetUniformLocation(program_, "lens"), static_cast<float>(lens.width) / 2,
                  static_cast<float>(lens.height) / 2, 1 / lens.focal_x, -1 / lens.focal_y);
    stream_.Upload(corners_);
    gl_.Clear(GL_COLOR_BUFFER_BIT);
    gl_.DrawElements(GL_TRIANGLES, static_cast<GLsizei>(corners_.size() / 4 * 6), GL_UNSIGNED_INT,
                     nullptr);
    gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, readback.buffer.id());
    gl_.ReadPixels(0, 0, stride_, first_row, GL_RED, GL_FLOAT, nullptr);
    gl_.Flush();
  }

  // The atlas is upside down to OpenGL, so that it is read back with the top row first.
  void AddCorners(const Shape& shape, int first_row) {
    for (const int row : {shape.top, shape.bottom}) {
      for (const int column : {shape.left, shape.right}) {
        corners_.push_back({.x = static_cast<float>(2 * column) / static_cast<float>(stride_) - 1,
                            .y = static_cast<float>(2 * (first_row + row)) / kAtlasRows - 1,
                            .a = shape.a,
                            .first_row = static_cast<float>(first_row),
                            .b = shape.b,
                            .kind = static_cast<float>(shape.kind),
                            .c = shape.c,
                            .material = static_cast<float>(shape.material)});
      }
    }
  }

  absl::Status Finish(const Readback& readback) {
    if (readback.shots.empty()) return absl::OkStatus();
    gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, readback.buffer.id());
    const auto* keys = static_cast<const int32_t*>(gl_.MapBufferRange(
        GL_PIXEL_PACK_BUFFER, 0, KeyBytes(readback.shots.size()), GL_MAP_READ_BIT));
    if (keys == nullptr) return absl::InternalError("the graphics device gave no pictures back");
    pool_.For(
        static_cast<int>(readback.shots.size()), std::max(views_ / 8, 1), [&](int begin, int end) {
          for (int view = begin; view < end; ++view) {
            WriteChannels(camera_, readback.backdrops[view],
                          keys + view * camera_.height() * stride_, readback.shots[view].pixels);
          }
        });
    gl_.UnmapBuffer(GL_PIXEL_PACK_BUFFER);
    return absl::OkStatus();
  }

  const Gl& gl_;
  Camera camera_;
  ThreadPool& pool_;
  int stride_;
  int views_;
  GLuint program_ = 0;
  Target target_;
  VertexStream<Corner> stream_;
  Buffer indices_;
  std::array<Readback, 2> readbacks_;
  std::vector<Shape> shapes_;
  std::vector<Corner> corners_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PixelSource>> MakeGlRenderer(const Camera& camera,
                                                            ThreadPool& pool) {
  return OnDevice<Atlas>::Make(camera, DescribePixels(camera), pool);
}

}  // namespace xworld::render
