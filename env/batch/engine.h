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
#include "base/huge_pages.h"
#include "base/thread_pool.h"
#include "configs/config.h"
#include "env/batch/batch.h"
#include "env/batch/pixel_source.h"
#include "env/batch/witness.h"
#include "env/rules/game.h"
#include "env/simd/kernels.h"

namespace xworld {

inline constexpr int kMaxBatchGames = 1 << 20;

struct EngineOptions {
  Config config;  // Keys that it leaves out take their defaults.
  int num_envs = 1;
  v1::Autoreset autoreset = v1::NEXT_STEP;
  std::optional<std::vector<std::string>> info;  // The keys that the results have; by default all.
  std::optional<Kernels> kernels;                // ChosenKernels() if not given.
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
  // Also shows `ended` each game whose episode the step ends, in the order of their rows.
  absl::Status Step(Games games, std::string_view actions, Timestep& results, Timestep* finals,
                    absl::FunctionRef<void(const Game&)> ended);
  absl::Status Observe(Games games, Timestep& results) override;
  absl::StatusOr<std::vector<v1::GameState>> GetState(Games games) override;
  absl::Status SetState(Games games, std::span<const v1::GameState* const> states) override;
  absl::Status Fork(int32_t source, Games games, bool redraw) override;
  absl::Status Configure(Games games, const Config& changes, std::optional<int32_t> tag) override;

  // Draws `games` one after another into `pixels`, each `picture_bytes` long.
  absl::Status Draw(Games games, PixelSource& source, uint8_t* pixels, size_t picture_bytes);

  // What outlasts an episode.
  struct Slot {
    Settings next_settings;
    uint64_t last_seed;  // The last one that started an episode here.
    uint64_t redraws;    // Since then.
  };

  const Game& game(int32_t slot) const { return games_[slot]; }
  const Slot& slot(int32_t slot) const { return slots_[slot]; }

  // Replaces every game and slot.
  void Restore(std::span<const Game> games, std::span<const Slot> slots);

  // Checks `games`, and lists them.
  using Slots = std::span<const int32_t>;
  absl::StatusOr<Slots> Select(Games games);

  // May be null.
  void set_witness(Witness* witness) { witness_ = witness; }

 private:
  Engine(v1::Spec spec, Kernels kernels, ThreadPool& pool, std::unique_ptr<PixelSource> camera);

  absl::Status CheckSlot(int32_t slot) const;
  absl::Status DecodeActions(Slots slots, std::string_view actions);

  void StartEpisode(int32_t slot, uint64_t seed);
  void StartNextEpisode(int32_t slot);
  void Stage(int32_t slot, const Game& game);
  void PlayTile(Slots tile, int first_row, Timestep& results);
  void DescribeTile(Slots tile, int first_row, Timestep& results) const;
  absl::Status Describe(Slots slots, Timestep& results);
  absl::Status RestartEnded(Slots slots, Timestep& results, Timestep* finals);
  // Draws the pixel observations, if `results` has any, of all its rows or only the ended ones.
  absl::Status DrawRows(Slots slots, Timestep& results, bool only_ended = false);

  v1::Spec spec_;
  Kernels kernels_;
  ThreadPool& pool_;
  std::unique_ptr<PixelSource> camera_;
  Witness* witness_ = nullptr;
  std::vector<Game, HugePageAllocator<Game>> games_;
  std::vector<Slot> slots_;
  std::vector<int32_t> all_slots_;

  // Scratch, sized once.
  std::vector<Controls> controls_;
  std::vector<bool> selected_;
  std::vector<Shot> shots_;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_ENGINE_H_
