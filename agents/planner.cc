// On each step the planner lets `scripted` drive ahead in forks of the game. If any of them comes
// to harm, it tries each of a list of manoeuvres in more forks, and begins the one that goes best.
// A fork's randomness is redrawn, so the planner knows the present but not the future.

#include "agents/planner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "agents/scripted.h"
#include "configs/status.h"
#include "env/engine.h"
#include "env/events.h"
#include "env/observation.h"
#include "env/random.h"
#include "env/state.h"

namespace xworld {
namespace {

constexpr int kLookahead = 72;  // f
constexpr int kFutures = 2;

// Costs, in fm of lost progress.
constexpr double kContactCost = 1000;
constexpr double kFallCost = 10000;
constexpr double kDoubtCost = 2000;   // For ending beside the road, or sinking.
constexpr double kFarSideCost = 0.5;  // For each square fm beyond kSafeX.
constexpr float kSafeX = 10;

// What to do for a while, before `scripted` takes over again.
struct Manoeuvre {
  int frames = 0;
  std::optional<float> lane;
  std::optional<int32_t> action;
};

constexpr Manoeuvre Toward(float lane) { return {.frames = 36, .lane = lane}; }
constexpr Manoeuvre Hold(int frames, int32_t action) {
  return {.frames = frames, .action = action};
}

constexpr std::array<Manoeuvre, 2 * kTileGames> kManoeuvres = {
    Manoeuvre{},
    Toward(-12.5f),
    Toward(-8),
    Toward(-4),
    Toward(0),
    Toward(4),
    Toward(8),
    Toward(12.5f),
    Hold(4, DiscreteAction(0, 1, /*jump=*/true)),
    Hold(4, DiscreteAction(0, 1, /*jump=*/true, /*boost=*/true)),
    Hold(8, DiscreteAction(-1, 1)),
    Hold(8, DiscreteAction(1, 1)),
    Hold(8, DiscreteAction(0, 1)),
    Hold(12, DiscreteAction(0, -1)),
    Hold(24, DiscreteAction(-1, -1)),
    Hold(24, DiscreteAction(1, -1)),
};

struct Fork {
  Game game;
  const Manoeuvre* manoeuvre;
  int32_t first_action = 0;
  double harm = 0;
};

class Planner final : public DiscreteAgent {
 public:
  Planner(const v1::Spec& spec, Kernels kernels, ThreadPool& pool)
      : DiscreteAgent(spec), config_(spec.config()), kernels_(kernels), pool_(pool) {}

  bool SeesTrueState() const override { return true; }

  absl::Status Peek(Batch& batch, Games games) override {
    XW_ASSIGN_OR_RETURN(const std::vector<v1::GameState> states, batch.GetState(games));
    games_.resize(states.size());
    std::vector<absl::Status> imported(states.size());
    pool_.For(static_cast<int>(states.size()), 8, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        const absl::StatusOr<Game> game = ImportState(states[i], config_, SettingsOf(config_), 0);
        imported[i] = game.status();
        if (game.ok()) games_[i] = *game;
      }
    });
    for (const absl::Status& status : imported) XW_RETURN_IF_ERROR(status);
    return absl::OkStatus();
  }

 private:
  void Choose(const Timestep& /*seen*/, std::span<int32_t> choices) override {
    pool_.For(static_cast<int>(std::min(choices.size(), games_.size())), 1,
              [&](int begin, int end) {
                for (int row = begin; row < end; ++row) choices[row] = Plan(games_[row]);
              });
  }

  static Fork Redrawn(const Game& game, int future, const Manoeuvre& manoeuvre) {
    Fork fork = {.game = game, .manoeuvre = &manoeuvre};
    Reseed(fork.game,
           RandomBits(game.seed, Purpose::kDriver, uint64_t{kFutures} * game.frame + future));
    return fork;
  }

  int32_t Plan(const Game& game) const {
    std::array<Fork, kTileGames> forks;
    for (int i = 0; i < kFutures; ++i) forks[i] = Redrawn(game, i, kManoeuvres[0]);
    const std::span usual(forks.data(), kFutures);
    DriveAhead(usual);
    if (std::ranges::all_of(usual, [](const Fork& fork) { return fork.harm == 0; })) {
      return forks[0].first_action;
    }

    std::array<double, kManoeuvres.size()> worth = {};
    std::array<int32_t, kManoeuvres.size()> first_actions;
    for (int future = 0; future < kFutures; ++future) {
      for (size_t first = 0; first < kManoeuvres.size(); first += kTileGames) {
        for (int i = 0; i < kTileGames; ++i)
          forks[i] = Redrawn(game, future, kManoeuvres[first + i]);
        DriveAhead(forks);
        for (int i = 0; i < kTileGames; ++i) {
          const Game& end = forks[i].game;
          const double far_side = std::max(std::abs(end.cars.position.x[kPlayer]) - kSafeX, 0.0f);
          worth[first + i] += end.score - forks[i].harm - kFarSideCost * far_side * far_side;
          first_actions[first + i] = forks[i].first_action;
        }
      }
    }
    return first_actions[std::ranges::max_element(worth) - worth.begin()];
  }

  // Plays at most a tile of forks to the end of the lookahead, and adds up their harm.
  void DriveAhead(std::span<Fork> forks) const {
    const int frame_skip = config_.frame_skip();
    std::array<const Game*, kTileGames> games;
    std::array<int32_t, kTileGames> contacts;
    for (size_t i = 0; i < forks.size(); ++i) games[i] = &forks[i].game;
    std::array<float, kTileGames * obs::kSize> seen;
    for (int frame = 0; frame < kLookahead; frame += frame_skip) {
      kernels_.observe({games.data(), forks.size()}, seen.data());
      std::array<Turn, kTileGames> turns;
      size_t playing = 0;
      for (size_t i = 0; i < forks.size(); ++i) {
        Fork& fork = forks[i];
        const Manoeuvre& now = frame < fork.manoeuvre->frames ? *fork.manoeuvre : kManoeuvres[0];
        const int32_t action =
            now.action ? *now.action : ScriptedAction(&seen[i * obs::kSize], frame_skip, now.lane);
        if (frame == 0) fork.first_action = action;
        contacts[i] = fork.game.contacts;
        if (!fork.game.Ended()) turns[playing++] = {&fork.game, DiscreteControls(action)};
      }
      kernels_.play({turns.data(), playing}, frame_skip);
      // Harm that is far off may yet be avoided, so it counts for less.
      const double urgency = 1 - 0.5 * frame / kLookahead;
      for (size_t i = 0; i < forks.size(); ++i) {
        if (forks[i].game.contacts > contacts[i]) forks[i].harm += kContactCost * urgency;
      }
    }
    for (Fork& fork : forks) fork.harm += Peril(fork.game);
  }

  // The cost of where a fork has got to.
  static double Peril(const Game& game) {
    const Vec3 position = game.cars.position.Get(kPlayer);
    if (game.Truncated()) return 0;
    if (position.y < -kSlabThickness) return kFallCost - position.y;
    const float drift = 8 * game.cars.velocity.x[kPlayer];
    return position.y < 0 || std::abs(position.x + drift) > kRoadHalfWidth ? kDoubtCost : 0;
  }

  Config config_;
  Kernels kernels_;
  ThreadPool& pool_;
  std::vector<Game> games_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Agent>> MakePlanner(const v1::Spec& spec, ThreadPool& pool) {
  XW_ASSIGN_OR_RETURN(const Kernels kernels, ChosenKernels());
  return std::make_unique<Planner>(spec, kernels, pool);
}

}  // namespace xworld
