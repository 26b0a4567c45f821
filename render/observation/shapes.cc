#include "render/observation/shapes.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace xworld::render {
namespace {

constexpr float kNearest = 0.25f;  // fm from the lens.

// Far bodies are enlarged to this many pixels, or they would flicker between the pixels' middles.
constexpr float kSmallestBox = 1.05f;
constexpr float kSmallestRound = 1.5f;

// Turns solids into shapes.
class Projector {
 public:
  Projector(const Lens& lens, std::vector<Shape>& shapes) : lens_(lens), shapes_(shapes) {}

  // A face that shows from the side where `across` turns anticlockwise to `along`.
  void Face(Vec3 corner, Vec3 across, Vec3 along, Material material,
            Shape::Kind kind = Shape::kParallelogram) {
    SeenFace(lens_.See(corner), lens_.Rotate(across), lens_.Rotate(along), material, kind);
  }

  void Box(Vec3 corner, Vec3 across, float height, Vec3 along, Material top, Material side) {
    const Vec3 p = lens_.See(corner);
    const Vec3 x = lens_.Rotate(across);
    const Vec3 y = lens_.Rotate({0, height, 0});
    const Vec3 z = lens_.Rotate(along);
    SeenFace(p + y, x, z, top, Shape::kParallelogram);
    SeenWalls(p, x, y, z, side);
  }

  // A box without its top.
  void Walls(Vec3 corner, Vec3 across, float height, Vec3 along, Material material) {
    SeenWalls(lens_.See(corner), lens_.Rotate(across), lens_.Rotate({0, height, 0}),
              lens_.Rotate(along), material);
  }

  void Sphere(Vec3 centre, float radius, Material material) {
    const Vec3 c = lens_.See(centre);
    const float clearance = Dot(c, c) - radius * radius;
    if (c.z + radius <= kNearest || clearance < kNearest) return;
    Bounds bounds;
    for (const float depth : {std::max(c.z - radius, kNearest), c.z + radius}) {
      bounds.Include({c.x - radius, c.y - radius, depth});
      bounds.Include({c.x + radius, c.y + radius, depth});
    }
    Shape shape = {.a = c, .b = {clearance, 0, 0}, .kind = Shape::kSphere, .material = material};
    if (Cover(bounds, shape)) shapes_.push_back(shape);
  }

 private:
  // The range that some rays' directions span.
  struct Bounds {
    void Include(Vec3 point) {
      const float inverse = 1 / point.z;
      left = std::min(left, point.x * inverse);
      right = std::max(right, point.x * inverse);
      bottom = std::min(bottom, point.y * inverse);
      top = std::max(top, point.y * inverse);
    }
    float left = INFINITY;
    float right = -INFINITY;
    float bottom = INFINITY;
    float top = -INFINITY;
  };

  // Finds the pixels whose middles are in `bounds`. Returns whether there are any.
  bool Cover(const Bounds& bounds, Shape& shape) const {
    const auto first_pixel_from = [](float offset, int size) {
      const auto limit = static_cast<float>(size);
      return static_cast<int16_t>(std::min(std::max(offset + (limit + 1) / 2, 0.0f), limit));
    };
    constexpr float kSlack = 0.01f;  // Pixels, for rounding.
    shape.left = first_pixel_from(lens_.focal_x * bounds.left - kSlack, lens_.width);
    shape.right = first_pixel_from(lens_.focal_x * bounds.right + kSlack, lens_.width);
    shape.top = first_pixel_from(-lens_.focal_y * bounds.top - kSlack, lens_.height);
    shape.bottom = first_pixel_from(-lens_.focal_y * bounds.bottom + kSlack, lens_.height);
    return shape.left < shape.right && shape.top < shape.bottom;
  }

  void SeenWalls(Vec3 p, Vec3 x, Vec3 y, Vec3 z, Material material) {
    // At most one of two opposite faces shows, and none if the lens is between them.
    if (Dot(p, z) > 0) SeenFace(p, x, y, material, Shape::kParallelogram);
    if (Dot(p + z, z) < 0) SeenFace(p + z, y, x, material, Shape::kParallelogram);
    if (Dot(p, x) > 0) SeenFace(p, y, z, material, Shape::kParallelogram);
    if (Dot(p + x, x) < 0) SeenFace(p + x, z, y, material, Shape::kParallelogram);
    if (Dot(p, y) > 0) SeenFace(p, z, x, material, Shape::kParallelogram);
  }

  void SeenFace(Vec3 p, Vec3 u, Vec3 v, Material material, Shape::Kind kind) {
    const std::array<Vec3, 4> corners = {p, p + u, p + u + v, p + v};
    float nearest = p.z;  // Not std::minmax, which branches.
    float furthest = p.z;
    for (const Vec3& corner : corners) {
      nearest = std::min(nearest, corner.z);
      furthest = std::max(furthest, corner.z);
    }
    if (furthest < kNearest) return;
    Bounds bounds;
    if (nearest >= kNearest) {
      for (const Vec3& corner : corners) bounds.Include(corner);
    } else {
      for (int i = 0; i < 4; ++i) {
        const Vec3 from = corners[i];
        const Vec3 to = corners[(i + 1) % 4];
        if (from.z >= kNearest) bounds.Include(from);
        if ((from.z >= kNearest) == (to.z >= kNearest)) continue;
        const Vec3 cut = from + (to - from) * ((kNearest - from.z) / (to.z - from.z));
        bounds.Include({cut.x, cut.y, kNearest});
      }
    }
    Shape shape = {.kind = kind, .material = material};
    if (!Cover(bounds, shape)) return;
    const Vec3 normal = Cross(u, v);
    const float volume = Dot(normal, p);
    if (volume < 1e-6f) return;  // It faces away, or is edge on.
    const float inverse = 1 / volume;
    shape.a = Cross(v, p) * inverse;
    shape.b = Cross(p, u) * inverse;
    shape.c = normal * inverse;
    shapes_.push_back(shape);
  }

  const Lens& lens_;
  std::vector<Shape>& shapes_;
};

Material SurfaceOf(const Scene::Slab& slab) {
  if (!slab.Carries()) return kFallingTop;
  if (slab.Broken()) return slab.broken_frames > kShakeFrames / 2 ? kAboutToFall : kShaking;
  if (slab.wear > 0.25f) return slab.wear > 0.65f ? kBadlyWornRoad : kWornRoad;
  return slab.strong ? kStrongRoad : kRoad;
}

class Lister {
 public:
  Lister(const Scene& scene, const Lens& lens, Camera::View view, std::vector<Shape>& shapes)
      : scene_(scene),
        half_width_(scene.physics.RoadHalfWidth()),
        lens_(lens),
        view_(view),
        projector_(lens, shapes) {}

  void Road() {
    const Vec3 across = {2 * half_width_, 0, 0};
    constexpr float kOverlap = 0.002f;  // Rounding must not open a seam between slabs.
    // Only the driver can turn to see what is well behind.
    const int in_sight = std::clamp(SlabAt(-scene_.road_start) - 2, 0, kWindowSlabs / 2 - 4);
    const int first = view_ == Camera::DRIVER ? 0 : in_sight;
    std::array<Material, kWindowSlabs> surfaces;
    for (int i = first; i < kWindowSlabs; ++i) surfaces[i] = SurfaceOf(scene_.slabs[i]);

    // A stretch of like slabs has one top, and a stretch between gaps one set of walls.
    int like_from = first;
    int whole_from = first;
    for (int i = first; i < kWindowSlabs; ++i) {
      const auto stretch = [&](int from) {
        return Vec3{0, 0, scene_.SlabStart(i + 1) - scene_.SlabStart(from) + kOverlap};
      };
      const auto corner = [&](int from, float y) {
        return Vec3{-half_width_, y, scene_.SlabStart(from)};
      };
      if (surfaces[i] == kFallingTop) {
        const float top = scene_.slabs[i].Top(scene_.physics.Gravity());
        if (top > kSeaLevel) {
          projector_.Box(corner(i, top - kSlabThickness), across, kSlabThickness, stretch(i),
                         kFallingTop, kFallingSide);
        }
        like_from = whole_from = i + 1;
        continue;
      }
      const Material next = i + 1 < kWindowSlabs ? surfaces[i + 1] : kFallingTop;
      if (next == surfaces[i]) continue;
      projector_.Face(corner(like_from, 0), across, stretch(like_from), surfaces[i]);
      like_from = i + 1;
      if (next == kFallingTop) {
        projector_.Walls(corner(whole_from, -kSlabThickness), across, kSlabThickness,
                         stretch(whole_from), kSlabSide);
      }
    }
  }

  void Meteors() {
    for (const Scene::Meteor& meteor : scene_.meteors) {
      const float pixel = PixelHeight(meteor.position);
      projector_.Sphere(meteor.position, std::max(kMeteorRadius, kSmallestRound / 2 * pixel),
                        kMeteor);
      if (meteor.position.y > kMeteorRadius + 0.1f) Shadow(meteor.position, kMeteorRadius);
    }
  }

  void Cars() {
    for (const Scene::Car& car : scene_.cars) {
      const bool is_player = &car == &scene_.player();
      if (is_player && view_ == Camera::DRIVER) continue;
      const float pixel = kSmallestBox * PixelHeight(car.position);
      if (pixel < 0 && Dot(car.position - lens_.eye, lens_.forward) < 4 * kCarRear) continue;
      const float width = std::max(2 * kCarHalfWidth, pixel * lens_.focal_y / lens_.focal_x);
      const float length = std::max(kCarFront - kCarRear, view_ == Camera::TOP ? pixel : 0);
      const float height = std::max(kCarHeight, view_ == Camera::TOP ? 0 : pixel);
      const Vec3 rear = car.position + car.Forward() * ((kCarFront + kCarRear - length) / 2);
      projector_.Box(rear - car.Right() * (width / 2), car.Right() * width, height,
                     car.Forward() * length, is_player ? kPlayerTop : kRivalTop,
                     is_player ? kPlayerSide : kRivalSide);
      if (car.position.y > 0.1f) Shadow(car.position, kCarHalfWidth);
      if (is_player && car.boost_power > 0) {
        const Vec3 flame = car.Forward() * (length * (0.4f + 0.6f * car.boost_power));
        projector_.Face(rear - flame - car.Right() * 0.6f + Vec3{0, kCarHeight / 2, 0},
                        car.Right() * 1.2f, flame, kFlame);
      }
    }
  }

 private:
  // What one pixel spans at `point`, in fm.
  float PixelHeight(Vec3 point) const {
    return Dot(point - lens_.eye, lens_.forward) / lens_.focal_y;
  }

  // Straight below the body, and deeper once it is low. It stays within the road's edges.
  void Shadow(Vec3 body, float radius) {
    if (std::abs(body.x) > half_width_ || !scene_.RoadAt(body.z) || lens_.eye.y < 0.1f) return;
    const Vec3 centre = {body.x, 0, body.z};
    const float depth = Dot(centre - lens_.eye, lens_.forward);
    const float row = depth * depth / (lens_.focal_y * lens_.eye.y);  // fm of road in a pixel's row
    const float length = std::max(2 * radius, std::min(kSmallestRound * row, kSlabLength));
    const float left = std::max(body.x - radius, -half_width_);
    const float right = std::min(body.x + radius, half_width_);
    const int deep = body.y < 40 ? 1 : 0;
    const bool shaking = scene_.slabs[SlabAt(body.z - scene_.road_start)].Broken();
    projector_.Face({left, 0.02f * static_cast<float>(1 + deep), body.z - length / 2},
                    {right - left, 0, 0}, {0, 0, length},
                    static_cast<Material>((shaking ? kFaintShadowOnShaking : kFaintShadow) + deep),
                    Shape::kEllipse);
  }

  const Scene& scene_;
  float half_width_;  // The road's.
  const Lens& lens_;
  Camera::View view_;
  Projector projector_;
};

}  // namespace

void ListShapes(const Scene& scene, const Lens& lens, Camera::View view,
                std::vector<Shape>& shapes) {
  Lister lister(scene, lens, view, shapes);
  lister.Road();
  lister.Meteors();
  lister.Cars();
}

}  // namespace xworld::render
