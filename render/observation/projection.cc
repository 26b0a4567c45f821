#include "render/observation/projection.h"

#include <cmath>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/observation/projection.cc"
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
using Mask = hn::Mask<decltype(kFloat)>;

constexpr float kNearest = 0.25f;  // fm from the lens.

HWY_INLINE Floats All(float value) { return hn::Set(kFloat, value); }

// These are render/vector.h's operations, with a point in each lane.
struct Points {
  HWY_INLINE Points operator+(const Points& b) const { return {x + b.x, y + b.y, z + b.z}; }
  HWY_INLINE Points operator-(const Points& b) const { return {x - b.x, y - b.y, z - b.z}; }
  HWY_INLINE Points operator*(Floats k) const { return {x * k, y * k, z * k}; }

  Floats x;
  Floats y;
  Floats z;
};

HWY_INLINE Points All(Vec3 v) { return {All(v.x), All(v.y), All(v.z)}; }

HWY_INLINE Floats Dot(const Points& a, const Points& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

HWY_INLINE Points Cross(const Points& a, const Points& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Points Choose(Mask first, const Points& a, const Points& b) {
  return {hn::IfThenElse(first, a.x, b.x), hn::IfThenElse(first, a.y, b.y),
          hn::IfThenElse(first, a.z, b.z)};
}

// The range that some rays' directions span.
struct Bounds {
  HWY_INLINE Bounds() : left(All(INFINITY)), right(All(-INFINITY)), bottom(left), top(right) {}

  HWY_INLINE void Include(Mask where, const Points& point) {
    const Floats inverse = All(1) / point.z;
    left = hn::MaskedMinOr(left, where, left, point.x * inverse);
    right = hn::MaskedMaxOr(right, where, right, point.x * inverse);
    bottom = hn::MaskedMinOr(bottom, where, bottom, point.y * inverse);
    top = hn::MaskedMaxOr(top, where, top, point.y * inverse);
  }

  Floats left;
  Floats right;
  Floats bottom;
  Floats top;
};

// A vector's worth of a table's records.
template <typename Table>
struct Records {
  HWY_INLINE Floats operator[](int field) const {
    return hn::LoadN(kFloat, &table.rows[field][first], table.count - first);
  }
  HWY_INLINE Points PointsAt(int field) const {
    return {(*this)[field], (*this)[field + 1], (*this)[field + 2]};
  }
  HWY_INLINE Mask Present() const { return hn::FirstN(kFloat, table.count - first); }

  const Table& table;
  int first;
};

class Projector {
 public:
  Projector(const Lens& lens, std::vector<Shape>& shapes) : lens_(lens), shapes_(shapes) {}

  HWY_INLINE void Faces(const auto& faces) {
    SeenFaces(faces.Present(), See(faces.PointsAt(0)), Rotate(faces.PointsAt(3)),
              Rotate(faces.PointsAt(6)), faces[9], faces[10]);
  }

  HWY_INLINE void Boxes(const auto& boxes) {
    const Points p = See(boxes.PointsAt(0));
    const Points x = Rotate(boxes.PointsAt(3));
    const Points y = Rotate({All(0), boxes[9], All(0)});
    const Points z = Rotate(boxes.PointsAt(6));
    const auto add = [&](Mask where, const Points& corner, const Points& u, const Points& v,
                         Floats material) HWY_ATTR {
      SeenFaces(hn::And(boxes.Present(), where), corner, u, v, material,
                All(Shape::kParallelogram));
    };
    add(boxes[10] != All(Solids::kOpen), p + y, x, z, boxes[10]);
    // At most one of two opposite faces shows, and none if the lens is between them.
    const Mask rear = Dot(p, z) > All(0);
    add(hn::Or(rear, Dot(p + z, z) < All(0)), Choose(rear, p, p + z), Choose(rear, x, y),
        Choose(rear, y, x), boxes[11]);
    const Mask left = Dot(p, x) > All(0);
    add(hn::Or(left, Dot(p + x, x) < All(0)), Choose(left, p, p + x), Choose(left, y, z),
        Choose(left, z, y), boxes[11]);
    add(Dot(p, y) > All(0), p, z, x, boxes[11]);
  }

  HWY_INLINE void Spheres(const auto& spheres) {
    const Points c = See(spheres.PointsAt(0));
    const Floats radius = spheres[3];
    const Floats clearance = Dot(c, c) - radius * radius;
    const Mask shown = hn::And(spheres.Present(),
                               hn::And(c.z + radius > All(kNearest), clearance >= All(kNearest)));
    Bounds bounds;
    for (const Floats depth : {hn::Max(c.z - radius, All(kNearest)), c.z + radius}) {
      bounds.Include(shown, {c.x - radius, c.y - radius, depth});
      bounds.Include(shown, {c.x + radius, c.y + radius, depth});
    }
    Append(shown, bounds, c, {clearance, All(0), All(0)}, All(Vec3{}), spheres[4],
           All(Shape::kSphere));
  }

 private:
  HWY_INLINE Points Rotate(const Points& v) const {
    return {Dot(v, All(lens_.right)), Dot(v, All(lens_.up)), Dot(v, All(lens_.forward))};
  }
  HWY_INLINE Points See(const Points& point) const { return Rotate(point - All(lens_.eye)); }

  HWY_INLINE void SeenFaces(Mask shown, const Points& p, const Points& u, const Points& v,
                            Floats material, Floats kind) {
    const Points normal = Cross(u, v);
    const Floats volume = Dot(normal, p);
    shown = hn::And(shown, volume >= All(1e-6f));  // The others face away, or are edge on.
    if (hn::AllFalse(kFloat, shown)) return;
    const Points corners[] = {p, p + u, p + u + v, p + v};
    Bounds bounds;
    for (int i = 0; i < 4; ++i) {
      const Points& from = corners[i];
      const Points& to = corners[(i + 1) % 4];
      bounds.Include(from.z >= All(kNearest), from);
      const Mask crosses = hn::And(shown, hn::Xor(from.z >= All(kNearest), to.z >= All(kNearest)));
      if (hn::AllFalse(kFloat, crosses)) continue;
      const Points cut = from + (to - from) * ((All(kNearest) - from.z) / (to.z - from.z));
      bounds.Include(crosses, {cut.x, cut.y, All(kNearest)});
    }
    const Floats inverse = All(1) / volume;
    Append(shown, bounds, Cross(v, p) * inverse, Cross(p, u) * inverse, normal * inverse, material,
           kind);
  }

  // Appends the shapes whose bounds hold the middle of some pixel.
  HWY_INLINE void Append(Mask shown, const Bounds& bounds, const Points& a, const Points& b,
                         const Points& c, Floats material, Floats kind) {
    const auto first_pixel_from = [](Floats offset, int size) HWY_ATTR {
      const auto limit = static_cast<float>(size);
      return hn::Clamp(hn::ConvertTo(kInt, offset + All((limit + 1) / 2)), hn::Zero(kInt),
                       hn::Set(kInt, size));
    };
    const Floats slack = All(0.01f);  // Pixels, for rounding.
    const auto left = first_pixel_from(All(lens_.focal_x) * bounds.left - slack, lens_.width);
    const auto right = first_pixel_from(All(lens_.focal_x) * bounds.right + slack, lens_.width);
    const auto top = first_pixel_from(All(-lens_.focal_y) * bounds.top - slack, lens_.height);
    const auto bottom = first_pixel_from(All(-lens_.focal_y) * bounds.bottom + slack, lens_.height);
    shown = hn::And(shown, hn::RebindMask(kFloat, hn::And(left < right, top < bottom)));

    alignas(64) float f[9][kLanes];
    alignas(64) int32_t n[6][kLanes];
    for (int row = 0; const Floats values : {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z}) {
      hn::Store(values, kFloat, f[row++]);
    }
    for (int row = 0; const auto values : {left, right, top, bottom, hn::ConvertTo(kInt, kind),
                                           hn::ConvertTo(kInt, material)}) {
      hn::Store(values, kInt, n[row++]);
    }
    ForEach(static_cast<uint32_t>(hn::BitsFromMask(kFloat, shown)), [&](int i) HWY_ATTR {
      shapes_.emplace_back() = {.a = {f[0][i], f[1][i], f[2][i]},
                                .b = {f[3][i], f[4][i], f[5][i]},
                                .c = {f[6][i], f[7][i], f[8][i]},
                                .left = static_cast<int16_t>(n[0][i]),
                                .right = static_cast<int16_t>(n[1][i]),
                                .top = static_cast<int16_t>(n[2][i]),
                                .bottom = static_cast<int16_t>(n[3][i]),
                                .kind = static_cast<Shape::Kind>(n[4][i]),
                                .material = static_cast<Material>(n[5][i])};
    });
  }

  const Lens lens_;
  std::vector<Shape>& shapes_;
};

[[gnu::flatten]] void ProjectAll(const Solids& solids, const Lens& lens,
                                 std::vector<Shape>& shapes) {
  Projector projector(lens, shapes);
  for (int i = 0; i < solids.faces.count; i += kLanes) projector.Faces(Records{solids.faces, i});
  for (int i = 0; i < solids.boxes.count; i += kLanes) projector.Boxes(Records{solids.boxes, i});
  for (int i = 0; i < solids.spheres.count; i += kLanes) {
    projector.Spheres(Records{solids.spheres, i});
  }
}

}  // namespace
}  // namespace xworld::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld::render {

HWY_EXPORT(ProjectAll);

void Project(const Solids& solids, const Lens& lens, std::vector<Shape>& shapes) {
  HWY_DYNAMIC_DISPATCH(ProjectAll)(solids, lens, shapes);
}

}  // namespace xworld::render
#endif  // HWY_ONCE
