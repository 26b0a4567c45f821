#include "render/observation/fill.h"

#include <algorithm>
#include <array>

#include "configs/config.h"
#include "render/observation/channels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/observation/fill.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::render::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> kFloat;
constexpr hn::RebindToSigned<decltype(kFloat)> kInt;
constexpr int kLanes = hn::MaxLanes(kFloat);
using Floats = hn::Vec<decltype(kFloat)>;

HWY_INLINE Floats All(float value) { return hn::Set(kFloat, value); }

struct Rays {
  std::array<float, kMaxPictureSide> x;  // By column.
  std::array<float, kMaxPictureSide> y;  // By row.
};

// Goes down one strip of columns after another, so that what depends on the column is found once.
template <Shape::Kind kKind>
void FillShape(const Shape shape, const Rays& rays, int stride, int32_t* keys) {
  for (int column = shape.left & -kLanes; column < shape.right; column += kLanes) {
    // Lanes outside the rectangle stay as they are, or the picture would depend on the vector's
    // width.
    const auto columns = hn::Iota(kInt, column);
    const auto kept = hn::IfThenElseZero(
        hn::And(columns >= hn::Set(kInt, shape.left), columns < hn::Set(kInt, shape.right)),
        hn::Set(kInt, -1));
    const auto depth_bits = kept & hn::Set(kInt, ~kMaterialMask);
    const auto material = kept & hn::Set(kInt, shape.material);
    const Floats x = hn::LoadU(kFloat, &rays.x[column]);
    const Floats a = All(shape.a.x) * x + All(shape.a.z);
    const Floats b = All(shape.b.x) * x + All(shape.b.z);
    const Floats c = All(shape.c.x) * x + All(shape.c.z);
    for (int row = shape.top; row < shape.bottom; ++row) {
      const Floats y = All(rays.y[row]);
      const Floats u = a + All(shape.a.y) * y;
      Floats nearness;
      Floats margin;  // Not negative where the ray hits.
      if constexpr (kKind == Shape::kSphere) {
        margin = u * u - (x * x + All(1) + y * y) * All(shape.b.x);
        nearness = (u + hn::Sqrt(hn::Abs(margin))) * All(1 / shape.b.x);
      } else {
        const Floats v = b + All(shape.b.y) * y;
        nearness = c + All(shape.c.y) * y;
        margin = kKind == Shape::kEllipse
                     ? u * (nearness - u) + v * (nearness - v) - All(0.25f) * nearness * nearness
                     : hn::Min(hn::Min(u, nearness - u), hn::Min(v, nearness - v));
      }
      // A hit behind the lens has a negative key, which the maximum drops.
      const auto key = hn::IfThenElseZero(hn::RebindMask(kInt, margin >= All(0)),
                                          (hn::BitCast(kInt, nearness) & depth_bits) | material);
      int32_t* at = keys + row * stride + column;
      hn::StoreU(hn::Max(hn::LoadU(kInt, at), key), kInt, at);
    }
  }
}

void FillShapes(std::span<const Shape> shapes, const Lens& lens, int32_t* keys,
                std::span<const std::byte> needed_next) {
  const int stride = KeyStride(lens.width);
  Rays rays;
  for (int column = 0; column < stride; ++column) rays.x[column] = lens.RayX(column);
  for (int row = 0; row < lens.height; ++row) rays.y[row] = lens.RayY(row);
  constexpr size_t kBytesPerShape = 512;
  for (const Shape& shape : shapes) {
    const size_t bytes = std::min(needed_next.size(), kBytesPerShape);
    Prefetch(needed_next.first(bytes));
    needed_next = needed_next.subspan(bytes);
    switch (shape.kind) {
      case Shape::kParallelogram:
        FillShape<Shape::kParallelogram>(shape, rays, stride, keys);
        break;
      case Shape::kEllipse:
        FillShape<Shape::kEllipse>(shape, rays, stride, keys);
        break;
      case Shape::kSphere:
        FillShape<Shape::kSphere>(shape, rays, stride, keys);
        break;
    }
  }
}

}  // namespace
}  // namespace xworld::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld::render {

HWY_EXPORT(FillShapes);

void Fill(std::span<const Shape> shapes, const Lens& lens, int32_t* keys,
          std::span<const std::byte> needed_next) {
  HWY_DYNAMIC_DISPATCH(FillShapes)(shapes, lens, keys, needed_next);
}

}  // namespace xworld::render
#endif  // HWY_ONCE
