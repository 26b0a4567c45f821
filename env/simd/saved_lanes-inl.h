// A game that is not to play is copied out of its block and back, so that no vector of a frame
// needs a mask for it.

#if defined(XWORLD_ENV_SIMD_SAVED_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef XWORLD_ENV_SIMD_SAVED_LANES_INL_H_
#undef XWORLD_ENV_SIMD_SAVED_LANES_INL_H_
#else
#define XWORLD_ENV_SIMD_SAVED_LANES_INL_H_
#endif

#include <cstdint>

#include "env/simd/meteors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {

// The fields of a Block that a frame changes in every lane.
struct alignas(kCacheLine) SavedLanes {
  struct Player {
    Row<double> score;
    Row<int32_t> boost_cooldown;
  };
  Player& player(int p) { return players[p]; }
  const Player& player(int p) const { return players[p]; }

  Player players[kMaxPlayers];
  Row<int32_t> window_start;
  Row<Road> road;
  CarRow cars[kMaxCars];
  MeteorRow meteors[kMaxMeteors];
};

// Copies the games in `lanes` from `block` to its SavedLanes, or back. Without `kKeepOthers`, it
// also overwrites the other lanes.
template <bool kKeepOthers>
HWY_NOINLINE void CopyGames(const Block& block, Part in, LaneSet lanes, const auto& from,
                            auto& to) {
  const Mask games = in.MaskOf(lanes);
  const auto copy = [&](Mask mask, const auto& rows, auto& into) HWY_ATTR {
    const auto* source = reinterpret_cast<const Row<float>*>(&rows);
    auto* target = reinterpret_cast<Row<float>*>(&into);
#pragma GCC unroll 12
    for (size_t i = 0; i < sizeof(rows) / (sizeof(*source)); ++i) {
      Floats values = in(source[i]);
      if (kKeepOthers) values = hn::IfThenElse(mask, values, in(target[i]));
      Fence();
      in.Write(target[i], values);
    }
  };
  copy(games, from.window_start, to.window_start);
  for (int p = 0; p < block.players; ++p) {
    copy(games, from.player(p).boost_cooldown, to.player(p).boost_cooldown);
    ForEach(lanes,
            [&](int lane) HWY_ATTR { to.player(p).score[lane] = from.player(p).score[lane]; });
  }
  for (int i = 0; i < kMaxCars; ++i) copy(games, from.cars[i], to.cars[i]);
  for (int m = 0, rows = MeteorRows(block, in, games); m < rows; ++m) {
    copy(hn::And(games, Where(in(block.meteor_count) > All(m))), from.meteors[m], to.meteors[m]);
  }
  ForEach(lanes, [&](int lane) HWY_ATTR { to.road[lane] = from.road[lane]; });
}

}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // XWORLD_ENV_SIMD_SAVED_LANES_INL_H_
