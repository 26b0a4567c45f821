// The terms that are counted on each frame: the SIMD twin of the reference's CountTerms().

#if defined(XWORLD_ENV_SIMD_TERMS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_TERMS_INL_H_
#undef XWORLD_ENV_SIMD_TERMS_INL_H_
#else
#define XWORLD_ENV_SIMD_TERMS_INL_H_
#endif

#include "env/simd/meteors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

HWY_NOINLINE inline void CountTerms(const Block& block, Part in, const Work& work,
                                    TermRows* counted) {
  for (int p = 0; p < in.players; ++p) {
    const CarRow& car = block.cars[p];
    const Mask present = Has(work.present, p);
    const Floats x = in(car.position.x);
    const Floats y = in(car.position.y);
    const Floats z = in(car.position.z);
    const auto squared_distance = [&](const Vec3Row& position) HWY_ATTR {
      const Floats dx = in(position.x) - x;
      const Floats dy = in(position.y) - y;
      const Floats dz = in(position.z) - z;
      return dx * dx + dy * dy + dz * dz;
    };
    const auto within = [](Floats squared, float reach) HWY_ATTR {
      return squared < All((reach + kNearGap) * (reach + kNearGap));
    };
    Floats nearest = All(1e30f);
    for (int m = 0, rows = MeteorRows(block, in, present); m < rows; ++m) {
      nearest = hn::Min(nearest, squared_distance(block.meteors[m].position));
    }
    Mask near = within(nearest, kMeteorReach);
    for (int other = 0; other < work.most_cars; ++other) {
      if (other == p) continue;
      near = hn::Or(near, hn::And(Has(work.present, other),
                                  within(squared_distance(block.cars[other].position), kCarReach)));
    }
    const auto add = [&](int term, Mask where, Floats amount) HWY_ATTR {
      Row<float>& sums = counted[p][term];
      in.Write(sums, in(sums) + hn::IfThenElseZero(hn::And(present, where), amount));
    };
    add(term::kTime, present, All(1.0f));
    add(term::kNear, near, All(1.0f));
    add(term::kEdge, hn::Abs(x) >= RoadHalfWidths(block, in) - All(kEdgeBand), All(1.0f));
    add(term::kAir, Where(in(car.grounded) == All(0)), All(1.0f));
    add(term::kLateral, present, hn::Abs(in(car.velocity.x)));
    add(term::kSteer, present, hn::Abs(work.steers[p]));
  }
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_TERMS_INL_H_
