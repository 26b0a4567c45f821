#include "env/batch/engine.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "absl/log/check.h"
#include "base/status.h"
#include "base/vigil.h"
#include "env/batch/state.h"
#include "env/observation/observation.h"
#include "env/rules/events.h"
#include "env/rules/random.h"
#include "env/simd/dispatch.h"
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

std::string GameName(int32_t slot) { return absl::StrCat("game ", slot); }

template <typename Action>
Action ActionOf(std::string_view actions, size_t row) {
  Action action;
  std::memcpy(&action, actions.data() + row * sizeof(action), sizeof(action));
  return action;
}

using Continuous = std::array<float, kContinuousActionSize>;

// Calls body(lane, row) for each chosen game. For a whole block in order, that runs in vectors.
[[gnu::always_inline]] inline void ForChosen(const Squad& squad, const auto& body) {
  if (!squad.in_order)
    return ForEach(squad.chosen, [&](int lane) { body(lane, squad.rows[lane]); });
  const size_t first = squad.rows[0];
  for (int lane = 0; lane < kBlockGames; ++lane) body(lane, first + lane);
}

// Writes value_of(lane) for each chosen game, if there is such a column.
template <typename T>
void Fill(const Squad& squad, T* __restrict column, const auto& value_of) {
  if (column == nullptr) return;
  ForChosen(squad, [&](int lane, size_t row) { column[row] = value_of(lane); });
}

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Create(const EngineOptions& options,
                                                       ThreadPool& pool,
                                                       std::unique_ptr<PixelSource> camera) {
  XW_RETURN_IF_ERROR(CheckRange("the number of games", options.num_envs, 1, kMaxBatchGames));
  if (!v1::Autoreset_IsValid(options.autoreset)) {
    return Invalid("autoreset mode ", options.autoreset, " is unknown");
  }
  XW_ASSIGN_OR_RETURN(const Config config, Resolve(options.config));
  XW_ASSIGN_OR_RETURN(const Kernels kernels, options.kernels ? *options.kernels : ChosenKernels());
  CHECK_EQ(camera != nullptr, config.observation() != Config::STATE);
  v1::Spec spec = MakeSpec(config, options.num_envs, options.autoreset);
  if (options.info) XW_RETURN_IF_ERROR(KeepInfo(*options.info, spec));
  return std::unique_ptr<Engine>(new Engine(std::move(spec), kernels, pool, std::move(camera)));
}

Engine::Engine(v1::Spec spec, Kernels kernels, ThreadPool& pool,
               std::unique_ptr<PixelSource> camera)
    : spec_(std::move(spec)),
      kernels_(kernels),
      pool_(pool),
      camera_(std::move(camera)),
      fleet_(spec_.num_envs()),
      slots_(spec_.num_envs(), Slot{.recipe = RecipeOf(spec_.config())}),
      all_slots_(slots_.size()) {
  spec_.set_simd_target(kernels_.name);
  if (camera_) *spec_.mutable_pixels() = camera_->spec();
  std::iota(all_slots_.begin(), all_slots_.end(), 0);
  std::random_device entropy;
  const uint64_t base = uint64_t{entropy()} << 32 | entropy();
  for (const int32_t slot : all_slots_) StartEpisode(slot, NextSeed(base + slot));
}

absl::StatusOr<Engine::Slots> Engine::Select(Games games) {
  XW_RETURN_IF_ERROR(fleet_.Choose(games));
  return games.value_or(all_slots_);
}

absl::Status Engine::CheckActions(Slots slots, std::string_view actions) const {
  const size_t size = RowBytes(spec_.action());
  if (actions.size() != slots.size() * size) {
    return Invalid("actions: ", slots.size(), " games need ", slots.size() * size, " bytes of ",
                   spec_.action().dtype(), ", but there are ", actions.size());
  }
  // The first loop has no exit, and so runs in vectors.
  const auto first_bad = [&](const auto& is_bad) {
    int any = 0;
    for (size_t i = 0; i < actions.size() / sizeof(float); ++i) any |= int{is_bad(i)};
    size_t first = 0;
    while (any != 0 && !is_bad(first)) ++first;
    return any != 0 ? std::optional(first) : std::nullopt;
  };
  if (spec_.config().action() == Config::DISCRETE) {
    const auto row =
        first_bad([&](size_t i) { return ActionOf<uint32_t>(actions, i) >= kDiscreteActions; });
    if (!row) return absl::OkStatus();
    return Within(GameName(slots[*row]),
                  CheckRange("action", ActionOf<int32_t>(actions, *row), 0, kDiscreteActions - 1));
  }
  const auto value = first_bad([&](size_t i) { return std::isnan(ActionOf<float>(actions, i)); });
  if (!value) return absl::OkStatus();
  return Invalid(GameName(slots[*value / kContinuousActionSize]), ": the action holds a NaN");
}

void Engine::StartEpisode(int32_t slot, uint64_t seed) {
  slots_[slot].last_seed = seed;
  slots_[slot].redraws = 0;
  Game game;
  StartGame(game, slots_[slot].recipe.For(seed), seed);
  Put(slot, game, /*staged=*/false);
}

void Engine::Put(int32_t slot, const Game& game, bool staged) {
  if (witness_ != nullptr) witness_->Leaving(slot);
  fleet_.Put(slot, game);
  if (witness_ != nullptr) witness_->Entered(slot, game, staged);
}

void Engine::Restore(std::span<const Game> games, std::span<const Slot> slots) {
  for (const int32_t slot : all_slots_) Put(slot, games[slot], /*staged=*/true);
  std::ranges::copy(slots, slots_.begin());
}

void Engine::StartNextEpisode(int32_t slot) {
  StartEpisode(slot, NextSeed(slots_[slot].last_seed));
}

void Engine::Describe(const Squad& squad, Timestep& results) const {
  const Block& block = squad.block;
  Fill(squad, results.terminated(), [&](int i) { return block.ending[i] > Ending::kTimeLimit; });
  Fill(squad, results.truncated(), [&](int i) { return block.ending[i] == Ending::kTimeLimit; });
  Fill(squad, results.score(), [&](int i) { return block.score[i]; });
  Fill(squad, results.frame(), [&](int i) { return block.frame[i]; });
  Fill(squad, results.contacts(), [&](int i) { return block.contacts[i]; });
  Fill(squad, results.ending(), [&](int i) { return static_cast<int32_t>(block.ending[i]); });
  Fill(squad, results.tag(), [&](int i) { return block.cached.tag[i]; });
  Fill(squad, results.episode_seed(), [&](int i) { return block.seed[i]; });
  const size_t row_bytes = results.RowBytes(Timestep::Id::state);
  if (row_bytes == 0) return;

  char* const state = reinterpret_cast<char*>(results.state());
  const bool halves = row_bytes < sizeof(float) * obs::kSize;
  Row<std::array<float, obs::kSize>> scratch;
  Row<float*> floats;
  ForChosen(squad, [&](int lane, size_t row) {
    floats[lane] =
        halves ? scratch[lane].data() : reinterpret_cast<float*>(state + row * row_bytes);
  });
  kernels_.observe(block, squad.chosen, floats);
  if (spec_.config().observation_dtype() != Config::FLOAT16) return;
  ForChosen(squad, [&](int lane, size_t row) {
    halves ? ToHalves(scratch[lane], state + row * row_bytes)
           : RoundToHalves({floats[lane], obs::kSize});
  });
}

absl::Status Engine::Draw(Slots slots, PixelSource& source, uint8_t* pixels, size_t picture_bytes,
                          absl::FunctionRef<bool(size_t)> wanted) {
  subjects_.resize(std::max(subjects_.size(), std::min<size_t>(slots.size(), kGamesDrawnAtOnce)));
  for (size_t row = 0; row < slots.size();) {
    shots_.clear();
    subjects_slots_.clear();
    for (; row < slots.size() && shots_.size() < subjects_.size(); ++row) {
      if (!wanted(row)) continue;
      shots_.push_back({&subjects_[shots_.size()], pixels + row * picture_bytes});
      subjects_slots_.push_back(slots[row]);
    }
    pool_.For(static_cast<int>(shots_.size()), 256, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) subjects_[i] = fleet_.Get(subjects_slots_[i]);
    });
    if (!shots_.empty()) XW_RETURN_IF_ERROR(source.Draw(shots_));
  }
  return absl::OkStatus();
}

absl::Status Engine::DrawRows(Slots slots, Timestep& results, bool only_ended) {
  const size_t picture_bytes = results.RowBytes(Timestep::Id::pixels);
  if (picture_bytes == 0) return absl::OkStatus();
  const absl::Status drawn =
      Draw(slots, *camera_, results.pixels(), picture_bytes, [&](size_t row) {
        return !only_ended || results.terminated()[row] || results.truncated()[row];
      });
  if (drawn.ok()) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("the call took effect, but its pixels could not be drawn: ", drawn.message()));
}

absl::Status Engine::Draw(Games games, PixelSource& source, uint8_t* pixels, size_t picture_bytes) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  return Draw(slots, source, pixels, picture_bytes, [](size_t /*row*/) { return true; });
}

void Engine::Play(const Squad& squad, std::string_view actions, Timestep& results) {
  Block& block = squad.block;
  Orders orders;
  if (spec_.config().action() == Config::DISCRETE) {
    ForChosen(squad, [&](int lane, size_t row) {
      orders.controls[lane] = kDiscreteControls[ActionOf<int32_t>(actions, row)];
    });
  } else {
    ForChosen(squad, [&](int lane, size_t row) {
      orders.controls[lane] = ContinuousControls(ActionOf<Continuous>(actions, row).data());
    });
  }
  orders.playing = squad.chosen & ~block.Ended();
  const LaneSet restarting = squad.chosen & ~orders.playing;
  ForEach(restarting, [&](int lane) { StartNextEpisode(squad.slots[lane]); });
  orders.waiting = squad.others | restarting;

  const auto score_before = std::to_array(block.score);
  const auto contacts_before = std::to_array(block.contacts);
  kernels_.play(block, orders, spec_.config().frame_skip(), squad.upcoming);
  Fill(squad, results.reward(), [&](int i) {
    return static_cast<float>(block.cached.reward_progress[i] * (block.score[i] - score_before[i]) +
                              block.cached.reward_contact[i] *
                                  (block.contacts[i] - contacts_before[i]) +
                              block.cached.reward_fall[i] * (block.ending[i] > Ending::kTimeLimit));
  });
  ForEach(witness_ != nullptr ? orders.playing : 0, [&](int lane) {
    witness_->Played(squad.slots[lane], orders.controls[lane],
                     block.ending[lane] != Ending::kRunning);
  });
  Describe(squad, results);
}

absl::Status Engine::RestartEnded(Slots slots, Timestep& results, Timestep* finals) {
  bool* terminated = results.terminated();
  bool* truncated = results.truncated();
  if (finals != nullptr) {
    finals->Resize(results.CountEnded());
    for (int row = 0, final_row = 0; row < results.rows(); ++row) {
      if (terminated[row] || truncated[row]) finals->CopyRow(final_row++, results, row);
    }
  }
  fleet_.ForSquads(pool_, [&](Squad squad) {
    Row<std::pair<bool, bool>> flags;
    LaneSet ended = 0;
    ForEach(squad.chosen, [&](int lane) {
      flags[lane] = {terminated[squad.rows[lane]], truncated[squad.rows[lane]]};
      ended |= LaneSet{flags[lane].first || flags[lane].second} << lane;
    });
    if (ended == 0) return;
    ForEach(ended, [&](int lane) { StartNextEpisode(squad.slots[lane]); });
    squad.chosen = ended;
    squad.in_order = false;
    Describe(squad, results);
    ForEach(ended, [&](int lane) {
      std::tie(terminated[squad.rows[lane]], truncated[squad.rows[lane]]) = flags[lane];
    });
  });
  return DrawRows(slots, results, /*only_ended=*/true);
}

absl::Status Engine::Reset(Games games, std::span<const uint64_t> seeds, Timestep& results) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  if (!seeds.empty() && seeds.size() != slots.size()) {
    return Invalid("there are ", seeds.size(), " seeds for ", slots.size(), " games");
  }
  results.Resize(static_cast<int>(slots.size()));  // If memory runs out, nothing has changed yet.
  std::fill_n(results.reward(), slots.size(), 0.0f);
  fleet_.ForSquads(pool_, [&](const Squad& squad) {
    ForEach(squad.chosen, [&](int lane) {
      const int32_t slot = squad.slots[lane];
      seeds.empty() ? StartNextEpisode(slot) : StartEpisode(slot, seeds[squad.rows[lane]]);
    });
    Describe(squad, results);
  });
  return DrawRows(slots, results);
}

absl::Status Engine::Step(Games games, std::string_view actions, Timestep& results,
                          Timestep* finals) {
  return Step(games, actions, results, finals, [](int32_t /*slot*/) {});
}

absl::Status Engine::Step(Games games, std::string_view actions, Timestep& results,
                          Timestep* finals, absl::FunctionRef<void(int32_t)> ended) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  XW_RETURN_IF_ERROR(CheckActions(slots, actions));
  if (spec_.autoreset() == v1::DISABLED) {
    for (const int32_t slot : slots) {
      if (!fleet_.Ended(slot)) continue;
      return absl::FailedPreconditionError(
          absl::StrCat(GameName(slot), " has ended and autoreset is disabled; reset it first"));
    }
  }
  results.Resize(static_cast<int>(slots.size()));
  fleet_.Gather(pool_);
  const bool* terminated = results.terminated();
  const bool* truncated = results.truncated();
  fleet_.ForSquads(pool_, [&](const Squad& squad) { Play(squad, actions, results); });
  absl::Status drawn = DrawRows(slots, results);  // The step is completed whatever this says.
  for (size_t row = 0; row < slots.size(); ++row) {
    if (terminated[row] || truncated[row]) ended(slots[row]);
  }
  if (finals != nullptr) finals->Resize(0);
  if (spec_.autoreset() == v1::SAME_STEP) drawn.Update(RestartEnded(slots, results, finals));
  return drawn;
}

absl::Status Engine::Observe(Games games, Timestep& results) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  results.Resize(static_cast<int>(slots.size()));
  std::fill_n(results.reward(), slots.size(), 0.0f);
  fleet_.ForSquads(pool_, [&](const Squad& squad) {
    if (squad.others == 0) squad.upcoming.Fetch();
    Describe(squad, results);
  });
  return DrawRows(slots, results);
}

absl::StatusOr<std::vector<v1::GameState>> Engine::GetState(Games games) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  std::vector<v1::GameState> states;
  states.reserve(slots.size());
  for (const int32_t slot : slots) {
    Vigil::Check();
    states.push_back(ExportState(game(slot), spec_.config()));
  }
  return states;
}

absl::Status Engine::SetState(Games games, std::span<const v1::GameState* const> states) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  if (states.size() != slots.size()) {
    return Invalid("there are ", states.size(), " states for ", slots.size(), " games");
  }
  std::vector<Game> imported;
  imported.reserve(slots.size());
  for (size_t row = 0; row < slots.size(); ++row) {
    Vigil::Check();
    const int32_t slot = slots[row];
    const absl::StatusOr<Game> staged =
        ImportState(*states[row], spec_.config(), slots_[slot].recipe, game(slot).seed);
    XW_RETURN_IF_ERROR(Within(GameName(slot), staged.status()));
    imported.push_back(*staged);
  }
  for (size_t row = 0; row < slots.size(); ++row) Put(slots[row], imported[row], /*staged=*/true);
  return absl::OkStatus();
}

absl::Status Engine::Fork(int32_t source, Games games, bool redraw) {
  XW_RETURN_IF_ERROR(Select(Slots(&source, 1)).status());
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  Game copy = game(source);
  for (const int32_t slot : slots) {
    if (redraw) {
      // The slot's number is in the counter, since slots may have been given equal seeds.
      const uint64_t counter = slots_[slot].redraws++ * kMaxBatchGames + slot;
      copy.seed =
          RandomBits(slots_[slot].last_seed, Purpose::kRedrawnSeed, counter) & ~kEvaluationBit;
    }
    Put(slot, copy, /*staged=*/true);
  }
  return absl::OkStatus();
}

absl::Status Engine::Configure(Games games, const Config& changes, std::optional<int32_t> tag) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  XW_RETURN_IF_ERROR(CheckKeepsBatchKeys(changes, spec_.config()));
  std::vector<Recipe> recipes;
  recipes.reserve(slots.size());
  for (const int32_t slot : slots) {
    Vigil::Check();
    const Recipe& current = slots_[slot].recipe;
    const absl::StatusOr<Config> config = Resolve(changes, ConfigOf(current, spec_.config()));
    XW_RETURN_IF_ERROR(Within(GameName(slot), config.status()));
    recipes.push_back(RecipeOf(*config, tag.value_or(current.lowest.tag)));
  }
  for (size_t row = 0; row < slots.size(); ++row) slots_[slots[row]].recipe = recipes[row];
  return absl::OkStatus();
}

}  // namespace xworld
