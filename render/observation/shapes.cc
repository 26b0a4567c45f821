#include "render/observation/shapes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "render/observation/projection.h"

namespace xworld::render {
namespace {

// Far bodies are enlarged to this many pixels, or they would flicker between the pixels' middles.
constexpr float kSmallestBox = 1.05f;
constexpr float kSmallestRound = 1.5f;

Material SurfaceOf(const Scene::Slab& slab) {
  if (!slab.Carries()) return kFallingTop;
  if (slab.Broken()) return slab.broken_frames > kShakeFrames / 2 ? kAboutToFall : kShaking;
  if (slab.wear > 0.25f) return slab.wear > 0.65f ? kBadlyWornRoad : kWornRoad;
  return slab.strong ? kStrongRoad : kRoad;
}

class SolidsBuilder {
 public:
  SolidsBuilder(const Scene& scene, const Lens& lens, Camera::View view, Solids& solids)
      : scene_(scene),
        half_width_(scene.physics.RoadHalfWidth()),
        lens_(lens),
        view_(view),
        solids_(solids) {}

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
          solids_.Box(corner(i, top - kSlabThickness), across, kSlabThickness, stretch(i),
                      kFallingTop, kFallingSide);
        }
        like_from = whole_from = i + 1;
        continue;
      }
      const Material next = i + 1 < kWindowSlabs ? surfaces[i + 1] : kFallingTop;
      if (next == surfaces[i]) continue;
      solids_.Face(corner(like_from, 0), across, stretch(like_from), surfaces[i]);
      like_from = i + 1;
      if (next == kFallingTop) {
        solids_.Box(corner(whole_from, -kSlabThickness), across, kSlabThickness,
                    stretch(whole_from), Solids::kOpen, kSlabSide);
      }
    }
  }

  void Meteors() {
    for (const Scene::Meteor& meteor : scene_.meteors) {
      const float pixel = PixelHeight(meteor.position);
      solids_.Sphere(meteor.position, std::max(kMeteorRadius, kSmallestRound / 2 * pixel), kMeteor);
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
      solids_.Box(rear - car.Right() * (width / 2), car.Right() * width, height,
                  car.Forward() * length, is_player ? kPlayerTop : kRivalTop,
                  is_player ? kPlayerSide : kRivalSide);
      if (car.position.y > 0.1f) Shadow(car.position, kCarHalfWidth);
      if (is_player && car.boost_power > 0) {
        const Vec3 flame = car.Forward() * (length * (0.4f + 0.6f * car.boost_power));
        solids_.Face(rear - flame - car.Right() * 0.6f + Vec3{0, kCarHeight / 2, 0},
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
    solids_.Face({left, 0.02f * static_cast<float>(1 + deep), body.z - length / 2},
                 {right - left, 0, 0}, {0, 0, length},
                 static_cast<Material>((shaking ? kFaintShadowOnShaking : kFaintShadow) + deep),
                 Shape::kEllipse);
  }

  const Scene& scene_;
  float half_width_;  // The road's.
  const Lens& lens_;
  Camera::View view_;
  Solids& solids_;
};

}  // namespace

void ListShapes(const Scene& scene, const Lens& lens, Camera::View view,
                std::vector<Shape>& shapes) {
  Solids solids;
  SolidsBuilder builder(scene, lens, view, solids);
  builder.Road();
  builder.Meteors();
  builder.Cars();
  Project(solids, lens, shapes);
}

}  // namespace xworld::render
