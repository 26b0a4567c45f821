// The objects observation: the SIMD twin of reference::ObserveObjects().

#if defined(XWORLD_ENV_SIMD_OBJECTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_OBJECTS_INL_H_
#undef XWORLD_ENV_SIMD_OBJECTS_INL_H_
#else
#define XWORLD_ENV_SIMD_OBJECTS_INL_H_
#endif

#include <algorithm>

#include "env/simd/meteors-inl.h"
#include "env/simd/observe-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// A body's place is the number of those that come before it, which needs no branch in any lane.
HWY_NOINLINE inline void ObserveObjects(const Block& block, int player, LaneSet lanes, int most,
                                        const Row<float*>& objects, const Row<bool*>& masks) {
  constexpr float kAbsent = 3e38f;
  alignas(kCacheLine) float unwanted[obs::kObjectSize];
  for (Part in = {0, block.players}; in.at < kBlockGames; in.at += kLanes) {
    if ((lanes & in.lanes()) == 0) continue;
    const Ints present = in(block.cached.present);
    const Mask looking = hn::And(in.MaskOf(lanes), Has(present, player));
    const CarRow& own = block.cars[player];
    Floats values[obs::kMostObjects][obs::kObjectSize];
    Floats distances[obs::kMostObjects];
    Ints found = All(0);
    int count = 0;
    const auto add = [&](const auto& body, Mask there, bool is_meteor, bool is_player) HWY_ATTR {
      if (!Any(there)) return;
      const Floats x = in(body.position.x) - in(own.position.x);
      const Floats y = in(body.position.y) - in(own.position.y);
      const Floats z = in(body.position.z) - in(own.position.z);
      const Floats raw[] = {All(static_cast<float>(is_meteor)),
                            All(static_cast<float>(is_player)),
                            x,
                            y,
                            z,
                            in(body.velocity.x) - in(own.velocity.x),
                            in(body.velocity.y) - in(own.velocity.y),
                            in(body.velocity.z) - in(own.velocity.z)};
      for (int i = 0; i < obs::kObjectSize; ++i) {
        values[count][i] =
            hn::IfThenElseZero(there, Limit(raw[i] * All(1 / obs::kObject[i].unit), obs::kClip));
      }
      distances[count++] = hn::IfThenElse(there, x * x + y * y + z * z, All(kAbsent));
      found = found - hn::VecFromMask(kInt, ForInts(there));
    };
    for (int car = 0; car < kMaxCars; ++car) {
      if (car == player) continue;
      add(block.cars[car], hn::And(looking, Has(present, car)), false, car < in.players);
    }
    for (int m = 0, rows = MeteorRows(block, in, looking); m < rows; ++m) {
      const MeteorRow& meteor = block.meteors[m];
      add(meteor, hn::And(looking, in(meteor.position.y) != All(Meteors::kParked)), true, false);
    }

    alignas(kCacheLine) Row<int32_t> numbers;
    for (int i = 0; i < count; ++i) {
      Ints place = All(0);
      for (int j = 0; j < i; ++j) {
        place = place - hn::VecFromMask(kInt, ForInts(distances[j] <= distances[i]));
      }
      for (int j = i + 1; j < count; ++j) {
        place = place - hn::VecFromMask(kInt, ForInts(distances[j] < distances[i]));
      }
      in.Write(numbers, place);
      Outputs out;
      for (ptrdiff_t lane = in.at; lane < in.at + kLanes; ++lane) {
        const bool wanted = (lanes >> lane & 1) != 0 && numbers[lane] < most;
        out[lane - in.at] =
            wanted ? objects[lane] + ptrdiff_t{numbers[lane]} * obs::kObjectSize : unwanted;
      }
      for (int first = 0; first < obs::kObjectSize; first += 4) {
        WriteFour(&values[i][first], out, first);
      }
    }
    in.Write(numbers, found);
    ForEach(lanes & in.lanes(), [&](int lane) HWY_ATTR {
      const ptrdiff_t written = std::min(count, most);
      std::fill_n(objects[lane] + written * obs::kObjectSize, (most - written) * obs::kObjectSize,
                  0.0f);
      for (int i = 0; i < most; ++i) masks[lane][i] = i < numbers[lane];
    });
  }
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_OBJECTS_INL_H_
