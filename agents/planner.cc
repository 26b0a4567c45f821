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
#include "base/status.h"
#include "env/observation/observation.h"
#include "env/rules/events.h"
#include "env/rules/random.h"
#include "env/simd/dispatch.h"

namespace xworld {
namespace {

// Forks are judged after kLookahead, but one that is off the ground then drives on to its landing.
constexpr int kLookahead = 88;          // f
constexpr int kLongestLookahead = 176;  // f
constexpr int kFutures = 2;

// Costs, in fm of lost progress.
constexpr double kContactCost = 3000;
constexpr double kFallCost = 10000;
constexpr double kFarSideCost = 10;     // For each square fm into the verge, on each step.
constexpr float kVerge = 3;             // fm within the road's edge
constexpr float kFarthestSide = 6.5f;   // fm into it, beyond which the cost grows no more
constexpr double kMomentumWorth = 200;  // For each fm/f: a slow car cannot jump gaps.
constexpr double kLeapCost = 300;       // A car in the air cannot steer.
constexpr double kNegligibleHarm = 100;

// What to do for a while, before `scripted` takes over again.
struct Manoeuvre {
  int frames = 0;
  std::optional<float> lane;
  std::optional<int32_t> action;
  double cost = 0;
};

constexpr Manoeuvre Toward(float lane) { return {.frames = 36, .lane = lane}; }
constexpr Manoeuvre Hold(int frames, int32_t action) {
  return {.frames = frames, .action = action, .cost = DiscreteControls(action).jump * kLeapCost};
}

constexpr std::array<Manoeuvre, kBlockGames> kManoeuvres = {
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
    Hold(4, DiscreteAction(-1, 1)),
    Hold(4, DiscreteAction(1, 1)),
};

struct Fork {
  const Game* game;
  int future;
  const Manoeuvre* manoeuvre;
  int32_t first_action = 0;
  double harm = 0;
  double progress = 0;  // After kLookahead.
};

// Gives the game of one player of a race. The others become rivals that hold their course.
Game AsSolo(const Game& race, int player) {
  if (race.PlayerCount() == 1) return race;
  Game game = race;
  game.settings.players = 1;
  game.removed = 0;
  game.players[kPlayer] = race.players[player];
  game.players[kPlayer].score = static_cast<double>(race.WholeScore());  // For the weather.
  int count = 0;
  const auto add = [&](int from) {
    const Cars& cars = race.cars;
    const bool rival = from >= race.PlayerCount();
    game.cars.position.Set(count, cars.position.Get(from));
    game.cars.velocity.Set(count, cars.velocity.Get(from));
    game.cars.heading[count] = cars.heading[from];
    game.cars.yaw_rate[count] = cars.yaw_rate[from];
    game.cars.wobble[count] = cars.wobble[from];
    game.cars.grounded[count] = cars.grounded[from];
    game.cars.lane[count] = rival ? cars.lane[from] : cars.position.x[from];
    game.cars.cruise[count++] = rival ? cars.cruise[from] : kTopSpeed;
  };
  add(player);
  ForEach(race.Present() & ~(1U << player), add);
  game.settings.rivals = count - 1;
  while (count < kMaxCars) game.cars.Park(count++);
  return game;
}

class Planner final : public DiscreteAgent {
 public:
  Planner(const v1::Spec& spec, Kernels kernels, ThreadPool& pool)
      : DiscreteAgent(spec), config_(spec.config()), kernels_(kernels), pool_(pool) {}

  bool SeesTrueState() const override { return true; }

  void Peek(const Engine& engine, Engine::Slots slots, int player) override {
    games_.resize(slots.size());
    pool_.For(static_cast<int>(slots.size()), 64, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) games_[i] = AsSolo(engine.game(slots[i]), player);
    });
  }

 private:
  void Choose(const Timestep& /*seen*/, std::span<int32_t> choices) override {
    std::vector<int32_t> rows(std::min(choices.size(), games_.size()));
    pool_.For(static_cast<int>(rows.size()), kBlockGames / kFutures, [&](int begin, int end) {
      std::array<Fork, kBlockGames> forks;
      const int count = kFutures * (end - begin);
      for (int i = 0; i < count; ++i) {
        forks[i] = {&games_[begin + i / kFutures], i % kFutures, kManoeuvres.data()};
      }
      DriveAhead(std::span(forks).first(count));
      for (int row = begin; row < end; ++row) {
        const auto usual = std::span(forks).subspan(size_t{kFutures} * (row - begin), kFutures);
        choices[row] = usual[0].first_action;
        const auto harmless = [](const Fork& fork) { return fork.harm < kNegligibleHarm; };
        rows[row] = std::ranges::all_of(usual, harmless) ? -1 : row;
      }
    });
    std::erase(rows, -1);
    pool_.For(static_cast<int>(rows.size()), 1, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) choices[rows[i]] = Evade(games_[rows[i]]);
    });
  }

  int32_t Evade(const Game& game) const {
    std::array<double, kManoeuvres.size()> worth = {};
    std::array<Fork, kManoeuvres.size()> forks;
    for (int future = 0; future < kFutures; ++future) {
      for (size_t i = 0; i < forks.size(); ++i) forks[i] = {&game, future, &kManoeuvres[i]};
      DriveAhead(forks);
      for (size_t i = 0; i < forks.size(); ++i) {
        worth[i] += forks[i].progress - forks[i].harm - forks[i].manoeuvre->cost;
      }
    }
    return forks[std::ranges::max_element(worth) - worth.begin()].first_action;
  }

  // Plays at most a block of forks, and adds up their harm.
  void DriveAhead(std::span<Fork> forks) const {
    const int frame_skip = config_.frame_skip();
    Block block;
    Orders orders;
    Row<std::array<float, obs::kSize>> seen;
    Row<float*> rows;
    for (int i = 0; i < std::ssize(forks); ++i) {
      Game game = *forks[i].game;
      game.seed = RandomBits(game.seed, Purpose::kDriver,
                             uint64_t{kFutures} * game.frame + forks[i].future);
      block.Put(i, game);
      orders.playing |= LaneSet{!game.Ended()} << i;
      rows[i] = seen[i].data();
    }
    for (int frame = 0; orders.playing != 0; frame += frame_skip) {
      kernels_.observe(block, kPlayer, orders.playing, rows, /*version=*/0);
      ForEach(orders.playing, [&](int i) {
        Fork& fork = forks[i];
        const Manoeuvre& now = frame < fork.manoeuvre->frames ? *fork.manoeuvre : kManoeuvres[0];
        const int32_t action =
            now.action ? *now.action : ScriptedAction(rows[i], frame_skip, now.lane);
        if (frame == 0) fork.first_action = action;
        orders.controls[kPlayer][i] = DiscreteControls(action);
      });
      const auto contacts = std::to_array(block.player(kPlayer).contacts);
      kernels_.play(block, orders, frame_skip, block);
      ForEach(orders.playing, [&](int i) {
        orders.playing ^= LaneSet{Judge(forks[i], block[i], frame, contacts[i])} << i;
      });
    }
  }

  // In a race the score is the leader's, so it says nothing of how a fork has fared.
  double Progress(const Lane& game) const {
    return Players(config_) == 1 ? game.players[kPlayer].score
                                 : game.OriginZ() + game.cars.position.z[kPlayer];
  }

  // Adds the harm of the step that began on `frame` of the lookahead, and returns whether the fork
  // is finished.
  bool Judge(Fork& fork, const Lane& game, int frame, int32_t contacts_before) const {
    const Vec3 position = game.cars.position.Get(kPlayer);
    const bool fell = position.y < -kSlabThickness;
    const double far_side = std::clamp(
        std::abs(position.x) - (game.physics().RoadHalfWidth() - kVerge), 0.0f, kFarthestSide);
    // Harm that is far off may yet be avoided, so it counts for less.
    fork.harm += (1 - 0.75 * frame / kLongestLookahead) *
                 (kContactCost * (game.players[kPlayer].contacts > contacts_before) +
                  kFallCost * fell + kFarSideCost * far_side * far_side);
    if (frame < kLookahead) {
      fork.progress = Progress(game) + kMomentumWorth * game.cars.velocity.z[kPlayer];
    }
    const int until = game.cars.grounded[kPlayer] != 0 ? kLookahead : kLongestLookahead;
    return fell || game.Ended() || frame + config_.frame_skip() >= until;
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
