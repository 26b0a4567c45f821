#include "env/batch/engine.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <utility>

#include "absl/log/check.h"
#include "base/cancel_scope.h"
#include "base/status.h"
#include "env/batch/results.h"
#include "env/batch/state.h"
#include "env/rules/events.h"
#include "env/rules/random.h"
#include "env/simd/dispatch.h"

namespace xworld {
namespace {

std::string GameName(int32_t slot) { return absl::StrCat("game ", slot); }

void CopyReward(const Settings& from, Settings& to) {
  to.reward_progress = from.reward_progress;
  to.reward_contact = from.reward_contact;
  to.reward_fall = from.reward_fall;
  to.reward_place = from.reward_place;
  to.reward_counted = from.reward_counted;
  to.cost = from.cost;
}

bool UsesTerms(const Recipe& recipe) {
  return recipe.lowest.cost != Terms{} || recipe.lowest.reward_counted != Terms{};
}

absl::Status CheckSeats(const EngineOptions& options, const Config& config) {
  if (options.all_players && options.has_opponents) {
    return Invalid("a batch that takes all players' actions can have no opponents");
  }
  if (options.all_players && options.autoreset == v1::SAME_STEP) {
    return Invalid("a batch of all players resets in NEXT_STEP mode or not at all");
  }
  if (Players(config) == 1 || options.all_players || options.has_opponents) return absl::OkStatus();
  return Invalid("config: players is ", Players(config),
                 ", which makes a race; that needs opponents, or a batch of all players such as "
                 "RaceEnv");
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
  XW_RETURN_IF_ERROR(CheckSeats(options, config));
  XW_ASSIGN_OR_RETURN(const Kernels kernels, options.kernels ? *options.kernels : ChosenKernels());
  CHECK_EQ(camera != nullptr, HasPixels(config.observation()));
  v1::Spec spec = MakeSpec(config, options.num_envs, options.autoreset, options.all_players);
  if (options.info) XW_RETURN_IF_ERROR(KeepInfo(*options.info, spec));
  return std::unique_ptr<Engine>(new Engine(std::move(spec), kernels, pool, std::move(camera)));
}

Engine::Engine(v1::Spec spec, Kernels kernels, ThreadPool& pool,
               std::unique_ptr<PixelSource> camera)
    : spec_(std::move(spec)),
      kernels_(kernels),
      pool_(pool),
      camera_(std::move(camera)),
      players_shown_(PlayersShown(spec_)),
      blocks_(spec_.num_envs(), Players(spec_.config())),
      slots_(spec_.num_envs(), Slot{.recipe = RecipeOf(spec_.config())}),
      game_numbers_(slots_.size()),
      all_slots_(slots_.size()) {
  spec_.set_simd_target(kernels_.name);
  if (camera_) *spec_.mutable_pixels() = camera_->spec();
  std::iota(all_slots_.begin(), all_slots_.end(), 0);
  std::random_device entropy;
  const uint64_t base = uint64_t{entropy()} << 32 | entropy();
  for (const int32_t slot : all_slots_) StartEpisode(slot, NextSeed(base + slot));
  const Timestep results(spec_);
  if (results.Has(Timestep::Id::terms) || results.Has(Timestep::Id::cost) ||
      UsesTerms(slots_[0].recipe)) {
    KeepTallies();
  }
}

void Engine::KeepTallies() {
  if (!tallies_.empty()) return;
  tallies_.resize(slots_.size() * Players(spec_.config()));
  for (const int32_t slot : all_slots_) {
    StartTallies(slot, game(slot));
    if (frame(slot) > 0) tallies(slot)[0].start_frame = TermTally::kBegunBefore;
  }
}

std::span<TermTally> Engine::tallies(int32_t slot) {
  const size_t players = tallies_.size() / slots_.size();
  return std::span(tallies_).subspan(slot * players, players);
}

void Engine::StartTallies(int32_t slot, const Game& game) {
  for (int p = 0; TermTally& tally : tallies(slot)) tally = TermTally::StartOf(game, p++);
}

absl::StatusOr<Engine::Slots> Engine::Select(Games games) {
  XW_RETURN_IF_ERROR(blocks_.Choose(games));
  return games.value_or(all_slots_);
}

bool Engine::Over(int32_t slot) const {
  for (int p = 0; p < players_shown_; ++p) {
    if (!blocks_.Ended(slot, p)) return false;
  }
  return true;
}

LaneSet Engine::Over(const Block& block) const {
  LaneSet over = block.Ended(0);
  for (int p = 1; p < players_shown_ && over != 0; ++p) over &= block.Ended(p);
  return over;
}

void Engine::StartEpisode(int32_t slot, uint64_t seed) {
  slots_[slot].last_seed = seed;
  slots_[slot].redraws = 0;
  Game game;
  StartGame(game, slots_[slot].recipe.For(seed), seed);
  Put(slot, game, /*staged=*/false);
  if (opponents_ != nullptr) opponents_->Started(slot);
}

void Engine::Put(int32_t slot, const Game& game, bool staged) {
  if (listener_ != nullptr) listener_->Leaving(slot);
  blocks_.Put(slot, game);
  StartTallies(slot, game);
  ++game_numbers_[slot];
  if (listener_ != nullptr) listener_->Entered(slot, game, staged);
}

void Engine::Restore(std::span<const Game> games, std::span<const Slot> slots) {
  for (const int32_t slot : all_slots_) {
    Put(slot, games[slot], /*staged=*/true);
    if (opponents_ != nullptr) opponents_->Started(slot);
  }
  std::ranges::copy(slots, slots_.begin());
  if (std::ranges::any_of(slots, UsesTerms, &Slot::recipe)) KeepTallies();
}

void Engine::StartNextEpisode(int32_t slot) {
  StartEpisode(slot, NextSeed(slots_[slot].last_seed));
}

void Engine::Describe(const BlockSelection& selection, Timestep& results, int first_player) const {
  xworld::Describe(selection, kernels_, spec_.config().observation_dtype(), first_player, results);
}

absl::Status Engine::Draw(Slots slots, PixelSource& source, absl::FunctionRef<bool(size_t)> wanted,
                          absl::FunctionRef<void(size_t, const Game&)> aim) {
  drawn_games_.resize(
      std::max(drawn_games_.size(), std::min<size_t>(slots.size(), kGamesDrawnAtOnce)));
  for (size_t row = 0; row < slots.size();) {
    drawn_rows_.clear();
    for (; row < slots.size() && drawn_rows_.size() < drawn_games_.size(); ++row) {
      if (wanted(row)) drawn_rows_.push_back(row);
    }
    pool_.For(static_cast<int>(drawn_rows_.size()), 256, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) drawn_games_[i] = blocks_.Get(slots[drawn_rows_[i]]);
    });
    shots_.clear();
    for (size_t i = 0; i < drawn_rows_.size(); ++i) aim(drawn_rows_[i], drawn_games_[i]);
    if (!shots_.empty()) XW_RETURN_IF_ERROR(source.Draw(shots_));
  }
  return absl::OkStatus();
}

absl::Status Engine::DrawRows(Slots slots, Timestep& results, int first_player, bool only_ended) {
  const size_t bytes = results.RowBytes(Timestep::Id::pixels) / results.players();
  if (bytes == 0) return absl::OkStatus();
  const auto wanted = [&](size_t row) {
    return !only_ended || results.terminated()[row] || results.truncated()[row];
  };
  const absl::Status drawn = Draw(slots, *camera_, wanted, [&](size_t row, const Game& game) {
    for (int seat = 0; seat < results.players(); ++seat) {
      uint8_t* pixels = results.pixels() + (row * results.players() + seat) * bytes;
      if (game.IsPresent(first_player + seat)) {
        shots_.push_back({&game, pixels, first_player + seat});
      } else {
        std::fill_n(pixels, bytes, 0);
      }
    }
  });
  if (drawn.ok()) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("the call took effect, but its pixels could not be drawn: ", drawn.message()));
}

absl::Status Engine::Draw(Games games, int player, PixelSource& source, uint8_t* pixels,
                          size_t picture_bytes) {
  XW_RETURN_IF_ERROR(CheckRange("player", player, 0, Players(spec_.config()) - 1));
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  const auto aim = [&](size_t row, const Game& game) {
    shots_.push_back({&game, pixels + row * picture_bytes, player});
  };
  return Draw(slots, source, [](size_t /*row*/) { return true; }, aim);
}

void Engine::Play(const BlockSelection& selection, std::string_view actions,
                  std::string_view others, Timestep& results) {
  Block& block = selection.block;
  const Config& config = spec_.config();
  Orders orders;
  for (int p = 0; p < block.players; ++p) {
    p < players_shown_
        ? ReadControls(selection, config.action(), actions, players_shown_, p, orders.controls[p])
        : ReadControls(selection, config.action(), others, block.players, p, orders.controls[p]);
    // So a replay does not depend on the actions that were ignored.
    ForEach(block.Ended(p), [&](int lane) { orders.controls[p][lane] = {}; });
  }
  orders.playing = selection.chosen & ~Over(block);
  const LaneSet restarting = selection.chosen & ~orders.playing;
  ForEach(restarting, [&](int lane) { StartNextEpisode(selection.slots[lane]); });
  orders.waiting = selection.others | restarting;

  const RewardBaseline baseline(block, results.players());
  alignas(kCacheLine) TermRows terms[kMaxPlayers];
  if (!tallies_.empty() || (block.cached.rewards_counted & orders.playing) != 0) {
    std::memset(terms, 0, block.players * sizeof(TermRows));
    orders.counted = terms;
  }
  kernels_.play(block, orders, config.frame_skip(), selection.upcoming);
  for (int p = 0; !tallies_.empty() && p < block.players; ++p) {
    ForEach(orders.playing, [&](int lane) {
      tallies_[selection.slots[lane] * block.players + p].Add(
          [&](int term) { return terms[p][term][lane]; });
    });
  }
  if (listener_ != nullptr) {
    const LaneSet over = Over(block);
    AllControls controls;
    ForEach(orders.playing, [&](int lane) {
      for (int p = 0; p < block.players; ++p) controls[p] = orders.controls[p][lane];
      listener_->Played(selection.slots[lane], controls, (over >> lane & 1) != 0);
    });
  }
  Describe(selection, results);
  baseline.WriteRewards(selection, results);
  if (orders.counted != nullptr) baseline.WriteTerms(selection, terms, results);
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
  blocks_.ForEachSelection(pool_, [&](BlockSelection selection) {
    Row<std::pair<bool, bool>> flags;
    LaneSet ended = 0;
    ForEach(selection.chosen, [&](int lane) {
      flags[lane] = {terminated[selection.rows[lane]], truncated[selection.rows[lane]]};
      ended |= LaneSet{flags[lane].first || flags[lane].second} << lane;
    });
    if (ended == 0) return;
    ForEach(ended, [&](int lane) { StartNextEpisode(selection.slots[lane]); });
    selection.chosen = ended;
    selection.in_order = false;
    Describe(selection, results);
    ForEach(ended, [&](int lane) {
      std::tie(terminated[selection.rows[lane]], truncated[selection.rows[lane]]) = flags[lane];
    });
  });
  return DrawRows(slots, results, 0, /*only_ended=*/true);
}

absl::Status Engine::Reset(Games games, std::span<const uint64_t> seeds, Timestep& results) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  if (!seeds.empty() && seeds.size() != slots.size()) {
    return Invalid("there are ", seeds.size(), " seeds for ", slots.size(), " games");
  }
  results.Resize(static_cast<int>(slots.size()));  // If memory runs out, nothing has changed yet.
  ClearEarnings(results);
  blocks_.ForEachSelection(pool_, [&](const BlockSelection& selection) {
    ForEach(selection.chosen, [&](int lane) {
      const int32_t slot = selection.slots[lane];
      seeds.empty() ? StartNextEpisode(slot) : StartEpisode(slot, seeds[selection.rows[lane]]);
    });
    Describe(selection, results);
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
  XW_RETURN_IF_ERROR(CheckActions(spec_, slots, actions));
  if (spec_.autoreset() == v1::DISABLED) {
    for (const int32_t slot : slots) {
      if (!Over(slot)) continue;
      return absl::FailedPreconditionError(
          absl::StrCat(GameName(slot), " has ended and autoreset is disabled; reset it first"));
    }
  }
  std::string_view others;
  if (opponents_ != nullptr) {
    XW_ASSIGN_OR_RETURN(others, opponents_->Drive(slots));
    XW_RETURN_IF_ERROR(Select(games).status());  // They have chosen other games, to observe them.
  }
  results.Resize(static_cast<int>(slots.size()));
  blocks_.Gather(pool_);
  const bool* terminated = results.terminated();
  const bool* truncated = results.truncated();
  blocks_.ForEachSelection(
      pool_, [&](const BlockSelection& selection) { Play(selection, actions, others, results); });
  absl::Status drawn = DrawRows(slots, results);  // The step is completed whatever this says.
  for (size_t seat = 0, seats = slots.size() * players_shown_; seat < seats; ++seat) {
    if (!terminated[seat] && !truncated[seat]) continue;
    const size_t row = seat / players_shown_;
    if (Over(slots[row])) ended(slots[row]);
    seat = (row + 1) * players_shown_ - 1;
  }
  if (finals != nullptr) finals->Resize(0);
  if (spec_.autoreset() == v1::SAME_STEP) drawn.Update(RestartEnded(slots, results, finals));
  return drawn;
}

absl::Status Engine::Observe(Games games, Timestep& results) { return Observe(games, 0, results); }

absl::Status Engine::Observe(Games games, int first_player, Timestep& results) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  results.Resize(static_cast<int>(slots.size()));
  ClearEarnings(results);
  blocks_.ForEachSelection(pool_, [&](const BlockSelection& selection) {
    if (selection.others == 0) selection.upcoming.Fetch();
    Describe(selection, results, first_player);
  });
  return DrawRows(slots, results, first_player);
}

absl::StatusOr<std::vector<v1::GameState>> Engine::GetState(Games games) {
  std::vector<v1::GameState> states;
  XW_RETURN_IF_ERROR(GetState(games, [&](const v1::GameState& state) { states.push_back(state); }));
  return states;
}

absl::Status Engine::GetState(Games games, absl::FunctionRef<void(const v1::GameState&)> take) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  StateConverter converter(spec_.config());
  for (const int32_t slot : slots) {
    CancelScope::Check();
    take(converter.Export(game(slot)));
  }
  return absl::OkStatus();
}

absl::Status Engine::SetState(Games games, std::span<const v1::GameState* const> states) {
  const auto state_at = [&](int row) { return states[row]; };
  return SetState(games, static_cast<int>(states.size()), state_at, /*bring_reward=*/false);
}

absl::Status Engine::SetState(Games games, int count, StateSource state_at, bool bring_reward) {
  XW_ASSIGN_OR_RETURN(const Slots slots, Select(games));
  if (count != std::ssize(slots)) {
    return Invalid("there are ", count, " states for ", slots.size(), " games");
  }
  std::vector<Game> imported;
  imported.reserve(slots.size());
  AdviseHugePages(imported.data(), slots.size() * sizeof(Game));
  StateConverter converter(spec_.config());
  for (int row = 0; const int32_t slot : slots) {
    CancelScope::Check();
    const absl::StatusOr<const v1::GameState*> state = state_at(row++);
    const Recipe& recipe = slots_[slot].recipe;
    const absl::Status status = state.ok()
                                    ? converter.Import(**state, recipe, blocks_.Seed(slot),
                                                       Source::kUser, imported.emplace_back())
                                    : state.status();
    if (!status.ok()) return Within(GameName(slot), status);
    if (!bring_reward) CopyReward(recipe.lowest, imported.back().settings);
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
    CancelScope::Check();
    const Recipe& current = slots_[slot].recipe;
    XW_ASSIGN_OR_RETURN(
        const Config config,
        Within(GameName(slot), Resolve(changes, ConfigOf(current, spec_.config()))));
    recipes.push_back(RecipeOf(config, tag.value_or(current.lowest.tag)));
  }
  if (std::ranges::any_of(recipes, UsesTerms)) KeepTallies();
  for (size_t row = 0; row < slots.size(); ++row) slots_[slots[row]].recipe = recipes[row];
  return absl::OkStatus();
}

}  // namespace xworld
