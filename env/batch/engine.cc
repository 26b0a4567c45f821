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

constexpr int kGamesPerPiece = 8 * kTileGames;

constexpr std::array<Controls, kDiscreteActions> kDiscreteControls = [] {
  std::array<Controls, kDiscreteActions> controls;
  for (int action = 0; action < kDiscreteActions; ++action) {
    controls[action] = DiscreteControls(action);
  }
  return controls;
}();

std::string GameName(int32_t slot) { return absl::StrCat("game ", slot); }

// Calls body(tile, first_row) on the pool, for `slots` cut into tiles.
template <typename Body>
void ForTiles(ThreadPool& pool, std::span<const int32_t> slots, const Body& body) {
  // Nothing fetches a piece's first tile ahead of time, so large batches get large pieces.
  const int count = static_cast<int>(slots.size());
  const int grain =
      kGamesPerPiece * std::clamp(count / (16 * kGamesPerPiece * pool.threads()), 1, 8);
  pool.For(count, grain, [&](int begin, int end) {
    for (int row = begin; row < end; row += kTileGames) {
      body(slots.subspan(row, std::min(kTileGames, end - row)), row);
    }
  });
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
      games_(spec_.num_envs()),
      slots_(games_.size(), Slot{.next_settings = SettingsOf(spec_.config())}),
      all_slots_(games_.size()),
      controls_(games_.size()),
      selected_(games_.size()) {
  spec_.set_simd_target(kernels_.name);
  if (camera_) {
    *spec_.mutable_pixels() = camera_->spec();
    shots_.reserve(games_.size());
  }
  std::iota(all_slots_.begin(), all_slots_.end(), 0);
  std::random_device entropy;
  const uint64_t base = uint64_t{entropy()} << 32 | entropy();
  for (const int32_t slot : all_slots_) StartEpisode(slot, NextSeed(base + slot));
}

absl::Status Engine::CheckSlot(int32_t slot) const {
  if (slot >= 0 && slot < spec_.num_envs()) return absl::OkStatus();
  return Invalid("there is no ", GameName(slot), " in a batch of ", spec_.num_envs());
}

absl::StatusOr<Engine::Slots> Engine::Select(Games games) {
  if (!games) return Slots(all_slots_);
  selected_.assign(selected_.size(), false);
  for (const int32_t slot : *games) {
    XW_RETURN_IF_ERROR(CheckSlot(slot));
    if (selected_[slot]) return Invalid(GameName(slot), " is listed twice");
    selected_[slot] = true;
  }
  return *games;
}

absl::Status Engine::DecodeActions(Slots slots, std::string_view actions) {
  const size_t size = RowBytes(spec_.action());
  if (actions.size() != slots.size() * size) {
    return Invalid("actions: ", slots.size(), " games need ", slots.size() * size, " bytes of ",
                   spec_.action().dtype(), ", but there are ", actions.size());
  }
  const bool discrete = spec_.config().action() == Config::DISCRETE;
  for (size_t row = 0; row < slots.size(); ++row) {
    if (discrete) {
      int32_t action;
      std::memcpy(&action, actions.data() + row * sizeof(action), sizeof(action));
      if (action < 0 || action >= kDiscreteActions) {
        return Within(GameName(slots[row]), CheckRange("action", action, 0, kDiscreteActions - 1));
      }
      controls_[row] = kDiscreteControls[action];
    } else {
      std::array<float, kContinuousActionSize> action;
      std::memcpy(action.data(), actions.data() + row * sizeof(action), sizeof(action));
      if (std::ranges::any_of(action, [](float value) { return std::isnan(value); })) {
        return Invalid(GameName(slots[row]), ": the action holds a NaN");
      }
      controls_[row] = ContinuousControls(action.data());
    }
  }
  return absl::OkStatus();
}

void Engine::StartEpisode(int32_t slot, uint64_t seed) {
  slots_[slot].last_seed = seed;
  slots_[slot].redraws = 0;
  if (witness_ != nullptr) witness_->Leaving(slot, games_[slot]);
  StartGame(games_[slot], slots_[slot].next_settings, seed);
  if (witness_ != nullptr) witness_->Entered(slot, games_[slot], /*staged=*/false);
}

void Engine::Stage(int32_t slot, const Game& game) {
  if (witness_ != nullptr) witness_->Leaving(slot, games_[slot]);
  games_[slot] = game;
  if (witness_ != nullptr) witness_->Entered(slot, game, /*staged=*/true);
}

void Engine::Restore(std::span<const Game> games, std::span<const Slot> slots) {
  for (const int32_t slot : all_slots_) Stage(slot, games[slot]);
  std::ranges::copy(slots, slots_.begin());
}

void Engine::StartNextEpisode(int32_t slot) {
  StartEpisode(slot, NextSeed(slots_[slot].last_seed));
}

// Writes all results but the reward and the pixels.
void Engine::DescribeTile(Slots tile, int first_row, Timestep& results) const {
  std::array<const Game*, kTileGames> games;
  for (size_t i = 0; i < tile.size(); ++i) games[i] = &games_[tile[i]];
  const auto fill = [&](auto* column, auto value_of) {
    if (column == nullptr) return;
    for (size_t i = 0; i < tile.size(); ++i) column[first_row + i] = value_of(*games[i]);
  };
  fill(results.terminated(), [](const Game& game) { return game.Terminated(); });
  fill(results.truncated(), [](const Game& game) { return game.Truncated(); });
  fill(results.score(), [](const Game& game) { return game.score; });
  fill(results.frame(), [](const Game& game) { return game.frame; });
  fill(results.contacts(), [](const Game& game) { return game.contacts; });
  fill(results.ending(), [](const Game& game) { return static_cast<int32_t>(game.ending); });
  fill(results.tag(), [](const Game& game) { return game.settings.tag; });
  fill(results.episode_seed(), [](const Game& game) { return game.seed; });
  if (!results.Has(Timestep::Id::state)) return;
  const size_t row_bytes = results.RowBytes(Timestep::Id::state);
  char* rows = reinterpret_cast<char*>(results.state()) + first_row * row_bytes;
  const bool halves = row_bytes < sizeof(float) * obs::kSize;
  std::array<float, size_t{kTileGames} * obs::kSize> scratch;
  const std::span floats(halves ? scratch.data() : reinterpret_cast<float*>(rows),
                         tile.size() * obs::kSize);
  kernels_.observe({games.data(), tile.size()}, floats.data());
  if (halves) {
    ToHalves(floats, rows);
  } else if (spec_.config().observation_dtype() == Config::FLOAT16) {
    RoundToHalves(floats);
  }
}

absl::Status Engine::DrawRows(Slots slots, Timestep& results, bool only_ended) {
  const size_t picture_bytes = results.RowBytes(Timestep::Id::pixels);
  if (picture_bytes == 0) return absl::OkStatus();
  shots_.clear();
  for (size_t row = 0; row < slots.size(); ++row) {
    if (only_ended && !results.terminated()[row] && !results.truncated()[row]) continue;
    shots_.push_back({&games_[slots[row]], results.pixels() + row * picture_bytes});
  }
  if (shots_.empty()) return absl::OkStatus();
  const absl::Status drawn = camera_->Draw(shots_);
  if (drawn.ok()) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("the call took effect, but its pixels could not be drawn: ", drawn.message()));
}

absl::Status Engine::Draw(Games games, PixelSource& source, uint8_t* pixels, size_t picture_bytes) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  shots_.clear();
  for (const int32_t slot : slots) {
    shots_.push_back({&games_[slot], pixels + shots_.size() * picture_bytes});
  }
  return source.Draw(shots_);
}

absl::Status Engine::Describe(Slots slots, Timestep& results) {
  results.Resize(static_cast<int>(slots.size()));
  std::fill_n(results.reward(), slots.size(), 0.0f);
  ForTiles(pool_, slots, [&](Slots tile, int row) { DescribeTile(tile, row, results); });
  return DrawRows(slots, results);
}

void Engine::PlayTile(Slots tile, int first_row, Timestep& results) {
  std::array<Turn, kTileGames> turns;
  std::array<double, kTileGames> score_before;
  std::array<int32_t, kTileGames> contacts_before;
  size_t playing = 0;
  for (size_t i = 0; i < tile.size(); ++i) {
    Game& game = games_[tile[i]];
    if (game.Ended()) {
      StartNextEpisode(tile[i]);
    } else {
      turns[playing++] = {&game, controls_[first_row + i]};
    }
    score_before[i] = game.score;
    contacts_before[i] = game.contacts;
  }
  kernels_.play({turns.data(), playing}, spec_.config().frame_skip());
  for (size_t i = 0; witness_ != nullptr && i < playing; ++i) {
    const Turn& turn = turns[i];
    witness_->Played(static_cast<int32_t>(turn.game - games_.data()), *turn.game, turn.controls);
  }
  float* reward = results.reward() + first_row;
  for (size_t i = 0; i < tile.size(); ++i) {
    const Game& game = games_[tile[i]];
    reward[i] =
        static_cast<float>(game.settings.reward_progress * (game.score - score_before[i]) +
                           game.settings.reward_contact * (game.contacts - contacts_before[i]) +
                           game.settings.reward_fall * game.Terminated());
  }
  DescribeTile(tile, first_row, results);
}

absl::Status Engine::RestartEnded(Slots slots, Timestep& results, Timestep* finals) {
  bool* terminated = results.terminated();
  bool* truncated = results.truncated();
  if (finals != nullptr) finals->Resize(results.CountEnded());
  for (int row = 0, final_row = 0; row < results.rows(); ++row) {
    const std::pair flags = {terminated[row], truncated[row]};
    if (!flags.first && !flags.second) continue;
    if (finals != nullptr) finals->CopyRow(final_row++, results, row);
    StartNextEpisode(slots[row]);
    DescribeTile(slots.subspan(row, 1), row, results);
    std::tie(terminated[row], truncated[row]) = flags;
  }
  return DrawRows(slots, results, /*only_ended=*/true);
}

absl::Status Engine::Reset(Games games, std::span<const uint64_t> seeds, Timestep& results) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  if (!seeds.empty() && seeds.size() != slots.size()) {
    return Invalid("there are ", seeds.size(), " seeds for ", slots.size(), " games");
  }
  results.Resize(static_cast<int>(slots.size()));  // If memory runs out, nothing has changed yet.
  pool_.For(static_cast<int>(slots.size()), kGamesPerPiece, [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      seeds.empty() ? StartNextEpisode(slots[row]) : StartEpisode(slots[row], seeds[row]);
    }
  });
  return Describe(slots, results);
}

absl::Status Engine::Step(Games games, std::string_view actions, Timestep& results,
                          Timestep* finals) {
  return Step(games, actions, results, finals, [](const Game& /*ended*/) {});
}

absl::Status Engine::Step(Games games, std::string_view actions, Timestep& results,
                          Timestep* finals, absl::FunctionRef<void(const Game&)> ended) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  XW_RETURN_IF_ERROR(DecodeActions(slots, actions));
  if (spec_.autoreset() == v1::DISABLED) {
    for (const int32_t slot : slots) {
      if (!games_[slot].Ended()) continue;
      return absl::FailedPreconditionError(
          absl::StrCat(GameName(slot), " has ended and autoreset is disabled; reset it first"));
    }
  }
  results.Resize(static_cast<int>(slots.size()));
  ForTiles(pool_, slots, [&](Slots tile, int row) { PlayTile(tile, row, results); });
  absl::Status drawn = DrawRows(slots, results);  // The step is completed whatever this says.
  const bool* terminated = results.terminated();
  const bool* truncated = results.truncated();
  for (size_t row = 0; row < slots.size(); ++row) {
    if (terminated[row] || truncated[row]) ended(games_[slots[row]]);
  }
  if (finals != nullptr) finals->Resize(0);
  if (spec_.autoreset() == v1::SAME_STEP) drawn.Update(RestartEnded(slots, results, finals));
  return drawn;
}

absl::Status Engine::Observe(Games games, Timestep& results) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  return Describe(slots, results);
}

absl::StatusOr<std::vector<v1::GameState>> Engine::GetState(Games games) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  std::vector<v1::GameState> states;
  states.reserve(slots.size());
  for (const int32_t slot : slots) {
    Vigil::Check();
    states.push_back(ExportState(games_[slot], spec_.config()));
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
    const absl::StatusOr<Game> game =
        ImportState(*states[row], spec_.config(), slots_[slot].next_settings, games_[slot].seed);
    XW_RETURN_IF_ERROR(Within(GameName(slot), game.status()));
    imported.push_back(*game);
  }
  for (size_t row = 0; row < slots.size(); ++row) Stage(slots[row], imported[row]);
  return absl::OkStatus();
}

absl::Status Engine::Fork(int32_t source, Games games, bool redraw) {
  XW_RETURN_IF_ERROR(CheckSlot(source));
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  Game copy = games_[source];
  for (const int32_t slot : slots) {
    if (redraw) {
      // The slot's number is in the counter, since slots may have been given equal seeds.
      const uint64_t counter = slots_[slot].redraws++ * kMaxBatchGames + slot;
      Reseed(copy,
             RandomBits(slots_[slot].last_seed, Purpose::kRedrawnSeed, counter) & ~kEvaluationBit);
    }
    Stage(slot, copy);
  }
  return absl::OkStatus();
}

absl::Status Engine::Configure(Games games, const Config& changes, std::optional<int32_t> tag) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  XW_RETURN_IF_ERROR(CheckKeepsBatchKeys(changes, spec_.config()));
  std::vector<Settings> settings;
  settings.reserve(slots.size());
  for (const int32_t slot : slots) {
    Vigil::Check();
    const Settings& current = slots_[slot].next_settings;
    const absl::StatusOr<Config> config = Resolve(changes, ConfigOf(current, spec_.config()));
    XW_RETURN_IF_ERROR(Within(GameName(slot), config.status()));
    settings.push_back(SettingsOf(*config, tag.value_or(current.tag)));
  }
  for (size_t row = 0; row < slots.size(); ++row) slots_[slots[row]].next_settings = settings[row];
  return absl::OkStatus();
}

}  // namespace xworld
