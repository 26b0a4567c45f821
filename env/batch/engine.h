// A batch that is played in this process. It fills in whichever columns the caller's results have.
// In a float16 batch, a state column of floats gets the rounded values.

#ifndef XWORLD_ENV_BATCH_ENGINE_H_
#define XWORLD_ENV_BATCH_ENGINE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/thread_pool.h"
#include "configs/config.h"
#include "env/batch/batch.h"
#include "env/batch/game_blocks.h"
#include "env/batch/opponents.h"
#include "env/batch/pixel_source.h"
#include "env/batch/step_listener.h"
#include "env/batch/terms.h"
#include "env/rules/game.h"
#include "env/simd/kernels.h"

namespace xworld {

inline constexpr int kMaxBatchGames = 1 << 20;
inline constexpr int kGamesDrawnAtOnce = 1024;  // Each is copied out of its block first.

struct EngineOptions {
  Config config;  // Keys that it leaves out take their defaults.
  int num_envs = 1;
  v1::Autoreset autoreset = v1::NEXT_STEP;
  std::optional<std::vector<std::string>> info;  // The keys that the results have; by default all.
  std::optional<Kernels> kernels;                // ChosenKernels() if not given.
  // A race needs one of these: the Spec's field, or a call of set_opponents() before any step.
  bool all_players = false;
  bool has_opponents = false;
};

class Engine final : public Batch {
 public:
  // Every game starts from a seed of its own, unrelated to any other batch's. `pool` must outlive
  // the engine. Pixel observations need a `camera`, which render::CreateEngine() supplies.
  static absl::StatusOr<std::unique_ptr<Engine>> Create(
      const EngineOptions& options, ThreadPool& pool,
      std::unique_ptr<PixelSource> camera = nullptr);

  const v1::Spec& spec() const override { return spec_; }
  absl::Status Reset(Games games, std::span<const uint64_t> seeds, Timestep& results) override;
  absl::Status Step(Games games, std::string_view actions, Timestep& results,
                    Timestep* finals) override;
  // Also calls `ended` for each slot whose episode the step ends, by row and before any autoreset.
  absl::Status Step(Games games, std::string_view actions, Timestep& results, Timestep* finals,
                    absl::FunctionRef<void(int32_t)> ended);
  absl::Status Observe(Games games, Timestep& results) override;
  // Observes for the players from `first_player` on, as many as a row of `results` holds.
  absl::Status Observe(Games games, int first_player, Timestep& results);
  absl::StatusOr<std::vector<v1::GameState>> GetState(Games games) override;
  // Shows `take` one state after another, each in the place of the last.
  absl::Status GetState(Games games, absl::FunctionRef<void(const v1::GameState&)> take);
  absl::Status SetState(Games games, std::span<const v1::GameState* const> states) override;
  // Asks for each of `count` states in turn, and needs it only until it asks again. With
  // `bring_reward`, the states keep their own weights in place of the slots'.
  using StateSource = absl::FunctionRef<absl::StatusOr<const v1::GameState*>(int row)>;
  absl::Status SetState(Games games, int count, StateSource state_at, bool bring_reward);
  absl::Status Fork(int32_t source, Games games, bool redraw) override;
  absl::Status Configure(Games games, const Config& changes, std::optional<int32_t> tag) override;

  // Draws `games` one after another into `pixels`, each `picture_bytes` long.
  absl::Status Draw(Games games, int player, PixelSource& source, uint8_t* pixels,
                    size_t picture_bytes);

  // What outlasts an episode.
  struct Slot {
    Recipe recipe;       // Its next episodes are made from this.
    uint64_t last_seed;  // This seed started the slot's latest episode.
    uint64_t redraws;    // This counts the seeds that forks have drawn since that start.
  };

  // Gives a copy, which later steps leave as it is.
  Game game(int32_t slot) const { return blocks_.Get(slot); }
  const Slot& slot(int32_t slot) const { return slots_[slot]; }
  int32_t frame(int32_t slot) const { return blocks_.Frame(slot); }
  // Counts the games that have been started in the slot, or put there.
  uint32_t game_number(int32_t slot) const { return game_numbers_[slot]; }
  CarSet Present(int32_t slot) const { return blocks_.Present(slot); }

  // Whether the first player's car can no longer be saved.
  bool Lost(int32_t slot) { return blocks_.Lost(slot); }

  // Whether the episodes of all the players that the spec shows have ended.
  bool Over(int32_t slot) const;

  // From now on it sums each player's terms. It does so by itself once a spec or a config uses any.
  void KeepTallies();
  // There is one for each player, or none if it keeps none.
  std::span<TermTally> tallies(int32_t slot);

  // Replaces every game and slot.
  void Restore(std::span<const Game> games, std::span<const Slot> slots);

  // Checks `games`, and lists them.
  using Slots = std::span<const int32_t>;
  absl::StatusOr<Slots> Select(Games games);

  // Either may be null.
  void set_listener(StepListener* listener) { listener_ = listener; }
  void set_opponents(Opponents* opponents) { opponents_ = opponents; }

 private:
  Engine(v1::Spec spec, Kernels kernels, ThreadPool& pool, std::unique_ptr<PixelSource> camera);

  void StartEpisode(int32_t slot, uint64_t seed);
  void StartNextEpisode(int32_t slot);
  void StartTallies(int32_t slot, const Game& game);
  void Put(int32_t slot, const Game& game, bool staged);
  LaneSet Over(const Block& block) const;
  // `others` is what the opponents do, if there are any.
  void Play(const BlockSelection& selection, std::string_view actions, std::string_view others,
            Timestep& results);
  void Describe(const BlockSelection& selection, Timestep& results, int first_player = 0) const;
  absl::Status RestartEnded(Slots slots, Timestep& results, Timestep* finals);
  // Draws the pixel observations, if `results` has any, of all its rows or only the ended ones.
  absl::Status DrawRows(Slots slots, Timestep& results, int first_player = 0,
                        bool only_ended = false);
  // `aim(row, game)` adds a game's shots to `shots_`.
  absl::Status Draw(Slots slots, PixelSource& source, absl::FunctionRef<bool(size_t)> wanted,
                    absl::FunctionRef<void(size_t, const Game&)> aim);

  v1::Spec spec_;
  Kernels kernels_;
  ThreadPool& pool_;
  std::unique_ptr<PixelSource> camera_;
  const int players_shown_;  // A row holds this many players.
  StepListener* listener_ = nullptr;
  Opponents* opponents_ = nullptr;
  GameBlocks blocks_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> game_numbers_;
  std::vector<int32_t> all_slots_;
  std::vector<TermTally> tallies_;

  // Scratch for drawing, sized once.
  std::vector<Game> drawn_games_;
  std::vector<size_t> drawn_rows_;
  std::vector<Shot> shots_;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_ENGINE_H_
