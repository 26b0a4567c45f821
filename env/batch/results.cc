#include "env/batch/results.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/status.h"
#include "env/observation/observation.h"
#include "env/rules/endings.h"
#include "env/simd/halves.h"

namespace xworld {
namespace {

constexpr std::array<Controls, kDiscreteActions> kDiscreteControls = [] {
  std::array<Controls, kDiscreteActions> controls;
  for (int action = 0; action < kDiscreteActions; ++action) {
    controls[action] = DiscreteControls(action);
  }
  return controls;
}();

template <typename Action>
Action ActionOf(std::string_view actions, size_t index) {
  Action action;
  std::memcpy(&action, actions.data() + index * sizeof(action), sizeof(action));
  return action;
}

using Continuous = std::array<float, kContinuousActionSize>;

// The same seat of each chosen game's row, which has `seats` of them.
struct Seats {
  // Calls body(lane, index of the seat).
  [[gnu::always_inline]] void Visit(const auto& body) const {
    if (!selection.in_order) {
      return ForEach(selection.chosen, [&](int lane) { body(lane, Index(lane)); });
    }
    const size_t first = Index(0);
    const size_t stride = seats;
#pragma GCC unroll 16
    for (int lane = 0; lane < kBlockGames; ++lane) body(lane, first + lane * stride);
  }

  // Writes value_of(lane) for each, if there is such a column.
  template <typename T>
  [[gnu::always_inline]] void Fill(T* column, const auto& value_of) const {
    if (column == nullptr) return;
    Row<T> values;  // Nothing else can be in it, so this runs in vectors.
    for (int lane = 0; lane < kBlockGames; ++lane) values[lane] = value_of(lane);
    if (selection.in_order && seats == 1) {
      std::memcpy(column + selection.rows[0], values, sizeof(values));
    } else {
      Visit([&values, column](int lane, size_t index) { column[index] = values[lane]; });
    }
  }

  size_t Index(int lane) const { return size_t{1} * selection.rows[lane] * seats + seat; }

  const BlockSelection& selection;
  int seats;
  int seat;
};

void DescribeInfo(const Seats& seats, const PlayerRow& player, Timestep& results) {
  const Block& block = seats.selection.block;
  seats.Fill(results.terminated(), [&](int i) { return player.ending[i] > Ending::kTimeLimit; });
  seats.Fill(results.truncated(), [&](int i) { return player.ending[i] == Ending::kTimeLimit; });
  seats.Fill(results.score(), [&](int i) { return player.score[i]; });
  seats.Fill(results.frame(), [&](int i) { return block.frame[i]; });
  seats.Fill(results.contacts(), [&](int i) { return player.contacts[i]; });
  seats.Fill(results.ending(), [&](int i) { return static_cast<int32_t>(player.ending[i]); });
  seats.Fill(results.tag(), [&](int i) { return block.cached.tag[i]; });
  seats.Fill(results.episode_seed(), [&](int i) { return block.seed[i]; });
  seats.Fill(results.running(), [&](int i) { return player.ending[i] == Ending::kRunning; });
  seats.Fill(results.place(), [&](int i) { return player.record[i].place; });
}

// Calls observe(where each lane's floats go) for a column of `size` values in each seat, and turns
// those into halves as the column and the `dtype` ask.
template <size_t kMostValues>
void DescribeFloats(const Seats& seats, Timestep::Id id, size_t size, v1::Config::Dtype dtype,
                    Timestep& results, const auto& observe) {
  const size_t bytes = results.RowBytes(id) / seats.seats;
  char* const column = results.columns()[static_cast<int>(id)].data();
  const bool halves = bytes < sizeof(float) * size;
  Row<std::array<float, kMostValues>> scratch;
  Row<float*> floats;
  seats.Visit([&](int lane, size_t index) {
    floats[lane] = halves ? scratch[lane].data() : reinterpret_cast<float*>(column + index * bytes);
  });
  observe(floats);
  if (dtype != v1::Config::FLOAT16) return;
  seats.Visit([&](int lane, size_t index) {
    const std::span values(floats[lane], size);
    halves ? ToHalves(values, column + index * bytes) : RoundToHalves(values);
  });
}

void DescribeState(const Seats& seats, const Kernels& kernels, v1::Config::Dtype dtype, int player,
                   Timestep& results) {
  const int version = results.observation_version();
  DescribeFloats<obs::kSize>(
      seats, Timestep::Id::state, obs::Size(version), dtype, results, [&](const Row<float*>& out) {
        kernels.observe(seats.selection.block, player, seats.selection.chosen, out, version);
      });
}

void DescribeObjects(const Seats& seats, const Kernels& kernels, v1::Config::Dtype dtype,
                     int player, Timestep& results) {
  const size_t most = results.RowBytes(Timestep::Id::mask) / seats.seats;
  Row<bool*> masks;
  seats.Visit([&](int lane, size_t index) { masks[lane] = results.mask() + index * most; });
  DescribeFloats<size_t{obs::kMostObjects} * obs::kObjectSize>(
      seats, Timestep::Id::objects, most * obs::kObjectSize, dtype, results,
      [&](const Row<float*>& out) {
        kernels.observe_objects(seats.selection.block, player, seats.selection.chosen,
                                static_cast<int>(most), out, masks);
      });
}

}  // namespace

absl::Status CheckActions(const v1::Spec& spec, std::span<const int32_t> slots,
                          std::string_view actions) {
  const size_t size = RowBytes(spec.action());
  if (actions.size() != slots.size() * size) {
    return Invalid("actions: ", slots.size(), " games need ", slots.size() * size, " bytes of ",
                   spec.action().dtype(), ", but there are ", actions.size());
  }
  // The first loop has no exit, and so runs in vectors.
  const auto first_bad = [&](const auto& is_bad) {
    int any = 0;
    for (size_t i = 0; i < actions.size() / sizeof(float); ++i) any |= int{is_bad(i)};
    size_t first = 0;
    while (any != 0 && !is_bad(first)) ++first;
    return any != 0 ? std::optional(first) : std::nullopt;
  };
  const auto owner = [&](size_t index) {
    const size_t players = PlayersShown(spec);
    return absl::StrCat("game ", slots[index / players],
                        players > 1 ? absl::StrCat(", player ", index % players) : "");
  };
  if (spec.config().action() == v1::Config::DISCRETE) {
    const auto bad =
        first_bad([&](size_t i) { return ActionOf<uint32_t>(actions, i) >= kDiscreteActions; });
    if (!bad) return absl::OkStatus();
    return Within(owner(*bad),
                  CheckRange("action", ActionOf<int32_t>(actions, *bad), 0, kDiscreteActions - 1));
  }
  const auto value = first_bad([&](size_t i) { return std::isnan(ActionOf<float>(actions, i)); });
  if (!value) return absl::OkStatus();
  return Invalid(owner(*value / kContinuousActionSize), ": the action holds a NaN");
}

void ReadControls(const BlockSelection& selection, v1::Config::Action kind,
                  std::string_view actions, int players, int player, Row<Controls>& controls) {
  const Seats seats = {selection, players, player};
  if (kind == v1::Config::DISCRETE) {
    seats.Visit([&controls, actions](int lane, size_t index) {
      controls[lane] = kDiscreteControls[ActionOf<int32_t>(actions, index)];
    });
  } else {
    seats.Visit([&controls, actions](int lane, size_t index) {
      controls[lane] = ContinuousControls(ActionOf<Continuous>(actions, index).data());
    });
  }
}

void Describe(const BlockSelection& selection, const Kernels& kernels, v1::Config::Dtype dtype,
              int first_player, Timestep& results) {
  for (int seat = 0; seat < results.players(); ++seat) {
    const Seats seats = {selection, results.players(), seat};
    DescribeInfo(seats, selection.block.player(first_player + seat), results);
    if (results.Has(Timestep::Id::state)) {
      DescribeState(seats, kernels, dtype, first_player + seat, results);
    }
    if (results.Has(Timestep::Id::objects)) {
      DescribeObjects(seats, kernels, dtype, first_player + seat, results);
    }
  }
}

RewardBaseline::RewardBaseline(const Block& block, int players) {
  for (int p = 0; p < players; ++p) {
    const PlayerRow& player = block.player(p);
    entries_[p] = {std::to_array(player.score), std::to_array(player.contacts), block.Ended(p)};
  }
}

void RewardBaseline::WriteRewards(const BlockSelection& selection, Timestep& results) const {
  const Block& block = selection.block;
  for (int p = 0; p < results.players(); ++p) {
    const Seats seats = {selection, results.players(), p};
    const PlayerRow& player = block.player(p);
    const Entry& before = entries_[p];
    const auto earned = [&](int i) {
      return block.cached.reward_progress[i] * (player.score[i] - before.score[i]) +
             block.cached.reward_contact[i] * (player.contacts[i] - before.contacts[i]) +
             block.cached.reward_fall[i] * (player.ending[i] > Ending::kTimeLimit);
    };
    seats.Fill(results.reward(), [&](int i) { return static_cast<float>(earned(i)); });
    if (block.players == 1) continue;
    float* const rewards = results.reward();
    bool* const terminated = results.terminated();
    bool* const truncated = results.truncated();
    ForEach(selection.chosen & block.Ended(p) & ~before.ended, [&](int i) {
      const double worth = PlaceWorth(player.record[i].place, block.players);
      rewards[seats.Index(i)] =
          static_cast<float>(earned(i) + block.settings[i].reward_place * worth);
    });
    ForEach(selection.chosen & before.ended, [&](int i) {
      const size_t index = seats.Index(i);
      rewards[index] = 0;
      terminated[index] = truncated[index] = false;
    });
  }
}

void RewardBaseline::WriteTerms(const BlockSelection& selection, std::span<TermRows> terms,
                                Timestep& results) const {
  const Block& block = selection.block;
  for (int p = 0; p < results.players(); ++p) {
    const Seats seats = {selection, results.players(), p};
    const PlayerRow& player = block.player(p);
    const Entry& before = entries_[p];
    TermRows& rows = terms[p];
    for (int i = 0; i < kBlockGames; ++i) {
      rows[term::kProgress][i] = static_cast<float>(player.score[i] - before.score[i]);
      rows[term::kContact][i] = static_cast<float>(player.contacts[i] - before.contacts[i]);
    }
    ForEach(selection.chosen & block.Ended(p) & ~before.ended, [&](int i) {
      rows[term::kFall][i] = static_cast<float>(player.ending[i] != Ending::kTimeLimit);
      rows[term::kPlace][i] = static_cast<float>(PlaceWorth(player.record[i].place, block.players));
    });
    const auto weigh = [&](int lane, const Terms& weights) {
      float sum = 0;
      for (int term = 0; term < kTermCount; ++term) sum += weights[term] * rows[term][lane];
      return sum;
    };
    ForEach(selection.chosen & block.cached.rewards_counted, [&](int i) {
      results.reward()[seats.Index(i)] += weigh(i, block.settings[i].reward_counted);
    });
    seats.Fill(results.cost(), [&](int i) { return weigh(i, block.settings[i].cost); });
    if (float* const out = results.terms()) {
      seats.Visit([&](int lane, size_t index) {
        for (int term = 0; term < kTermCount; ++term) {
          out[index * kTermCount + term] = rows[term][lane];
        }
      });
    }
  }
}

void ClearEarnings(Timestep& results) {
  for (const auto id : {Timestep::Id::reward, Timestep::Id::terms, Timestep::Id::cost}) {
    std::fill_n(results.columns()[static_cast<int>(id)].data(),
                results.rows() * results.RowBytes(id), 0);
  }
}

}  // namespace xworld
