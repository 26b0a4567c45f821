#include "agents/onnx/probe.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/envelope.h"
#include "base/status.h"
#include "env/batch/state.h"
#include "env/batch/timestep.h"
#include "env/observation/observation.h"
#include "env/observation/reference.h"
#include "env/rules/events.h"
#include "env/rules/random.h"
#include "env/rules/reference.h"

namespace xworld::onnx {
namespace {

constexpr int kSamples = 64;
constexpr int kFramesBetweenSamples = 8;
constexpr int kFewestGames = 8;
constexpr int kStepsWithMemory = 3;
constexpr int kOutlier = -1;  // This game's observation lies beyond all the others.
constexpr float kOutliersState = 100;
constexpr int kFewestClasses = 8;  // A model may look up a segmentation's values in a table.

// What the model gave for one game, over all the steps.
struct Trace {
  bool operator==(const Trace&) const = default;

  std::span<const float> values() const {
    return {reinterpret_cast<const float*>(outputs.data()), outputs.size() / sizeof(float)};
  }

  std::string outputs;
  std::vector<uint32_t> memory_checksums;
};

// The states are those of real play, and the pictures are noise of varying brightness.
class Samples {
 public:
  explicit Samples(const v1::Spec& spec) {
    const auto pixels = std::ranges::find(spec.results(), "pixels", &v1::TensorSpec::name);
    picture_bytes_ = pixels == spec.results().end() ? 0 : RowBytes(*pixels);
    if (std::ranges::count(spec.config().camera().channels(), Config::Camera::SEGMENTATION) > 0) {
      levels_ = kFewestClasses;
    }
    const int version = StateVersion(spec.config());
    const int most = MaxObjects(spec.config());
    const Recipe recipe = RecipeOf(DefaultConfig());
    const AllControls throttle = {DiscreteControls(DiscreteAction(0, 1))};
    Game game;
    StartGame(game, recipe.For(0), 0);
    for (State& state : states_) {
      state.resize(obs::Size(version));
      reference::Observe(game, kPlayer, state.data(), version);
      std::array<bool, obs::kMostObjects> mask;
      objects_.emplace_back(most * obs::kObjectSize);
      reference::ObserveObjects(game, kPlayer, most, objects_.back().data(), mask.data());
      masks_.emplace_back(AsBytes(mask).substr(0, most));
      for (int i = 0; i < kFramesBetweenSamples && game.players[kPlayer].Running(); ++i) {
        reference::PlayFrame(game, throttle);
      }
    }
  }

  // Makes a Run that has no memory yet.
  Run At(std::span<const int> games, int step, bool with_pixels) const {
    Run run;
    run.set_rows(static_cast<int32_t>(games.size()));
    for (const int game : games) {
      const int sample = (game * 27 + step * 5 + kSamples) % kSamples;
      State state = states_[sample];
      for (size_t i = 0; game == kOutlier && i < state.size(); ++i) {
        state[i] = i % 2 == 0 ? kOutliersState : -kOutliersState;
      }
      *run.mutable_state() += AsBytes(state);
      *run.mutable_objects() += AsBytes(objects_[sample]);
      *run.mutable_mask() += masks_[sample];
      for (size_t i = 0; with_pixels && i < picture_bytes_; ++i) {
        const uint64_t noise = Mix(i * kSamples + sample) % (64 + 3 * sample);
        *run.mutable_pixels() +=
            static_cast<char>(game == kOutlier ? levels_ - 1 : noise % levels_);
      }
    }
    return run;
  }

 private:
  using State = std::vector<float>;

  std::array<State, kSamples> states_;
  std::vector<State> objects_;
  std::vector<std::string> masks_;
  size_t picture_bytes_;
  int levels_ = 256;
};

absl::StatusOr<std::vector<Trace>> Play(const Binding& binding, const Samples& samples,
                                        std::span<const int> games) {
  const size_t memory_bytes = binding.signature().memory_bytes();
  const size_t output_bytes = sizeof(float) * binding.signature().outputs();
  std::vector<Trace> traces(games.size());
  std::string memory(games.size() * memory_bytes, '\0');
  std::string outputs(games.size() * output_bytes, '\0');
  for (int step = 0; step < (memory_bytes > 0 ? kStepsWithMemory : 1); ++step) {
    Run run = samples.At(games, step, binding.signature().sees_pixels());
    run.set_memory(memory);
    for (int first = 0; first < run.rows(); first += binding.piece_games()) {
      XW_RETURN_IF_ERROR(binding.RunPiece(run, first, outputs.data(), memory.data()));
    }
    for (size_t row = 0; row < games.size(); ++row) {
      traces[row].outputs.append(outputs, row * output_bytes, output_bytes);
      traces[row].memory_checksums.push_back(
          Checksum(std::string_view(memory).substr(row * memory_bytes, memory_bytes)));
    }
  }
  return traces;
}

bool AreProbabilities(const Trace& trace) {
  constexpr double kRounding = 0.05;  // A quantised softmax is this far from a sum of 1.
  for (std::span rest = trace.values(); !rest.empty(); rest = rest.subspan(kDiscreteActions)) {
    const std::span row = rest.first(kDiscreteActions);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    if (!(std::abs(sum - 1) < kRounding) || std::ranges::min(row) < 0) return false;
  }
  return true;
}

// Plays the first game alone, and then half of the games in other rows and between outliers.
bool IgnoresNeighbours(const Binding& binding, const Samples& samples,
                       std::span<const Trace> traces) {
  const absl::StatusOr<std::vector<Trace>> alone = Play(binding, samples, std::array{0});
  if (!alone.ok() || alone->front() != traces.front()) return false;
  // A model that fails on an outlier gets the first game in its place.
  for (const int filler : {kOutlier, 0}) {
    std::vector<int> games(traces.size(), filler);
    for (size_t game = 0; 2 * game < games.size(); ++game) {
      games[games.size() - 1 - 2 * game] = static_cast<int>(game);
    }
    const absl::StatusOr<std::vector<Trace>> again = Play(binding, samples, games);
    const auto is_as_before = [&](int game, const Trace& trace) {
      return game == kOutlier || trace == traces[game];
    };
    if (again.ok()) return std::ranges::equal(games, *again, is_as_before);
  }
  return false;
}

// A model that gets copies of one game must answer alike in each row, or else its rows are no
// games. Only an `exact` comparison includes the memory.
absl::StatusOr<bool> TreatsCopiesAlike(const Binding& binding, const Samples& samples, bool exact) {
  const std::vector<int> copies(binding.piece_games(), 1);
  XW_ASSIGN_OR_RETURN(const std::vector<Trace> traces, Play(binding, samples, copies));
  const auto near = [](float a, float b) { return !(std::abs(a - b) > 1e-4f * (1 + std::abs(a))); };
  return std::ranges::all_of(traces, [&](const Trace& trace) {
    return exact ? trace == traces[0]
                 : std::ranges::equal(trace.values(), traces[0].values(), near);
  });
}

bool Uses(const Binding& binding, const std::set<std::string>& values) {
  return std::ranges::any_of(binding.outputs(), [&](auto& name) { return values.contains(name); });
}

absl::Status DrawsByItself() {
  return Invalid(
      "the model draws random numbers, so its results would not repeat. Export its scores or its "
      "best action, as with eval() and deterministic=True, and let a rollout's temperature draw");
}

absl::StatusOr<Binding> ProbeVersion(const Session& session, const Influences& influences,
                                     const v1::Spec& spec) {
  XW_ASSIGN_OR_RETURN(const std::vector<Layout> layouts, PossibleLayouts(session, spec));
  const Samples samples(spec);
  const bool discrete = spec.config().action() == Config::DISCRETE;
  const Run sample = samples.At(std::array{0}, 0, /*with_pixels=*/true);
  std::optional<Binding> slow;  // It gives a whole run of a fixed size to each game.
  absl::Status refusal;
  for (const Layout& layout : layouts) {
    absl::StatusOr<Binding> binding = Binding::Make(session, layout, discrete, sample);
    refusal.Update(binding.status());
    if (!binding.ok()) continue;

    std::vector<int> games(std::max(layout.rows, kFewestGames));
    std::iota(games.begin(), games.end(), 0);
    XW_ASSIGN_OR_RETURN(const std::vector<Trace> traces, Play(*binding, samples, games));
    XW_ASSIGN_OR_RETURN(const std::vector<Trace> repeated, Play(*binding, samples, games));
    if (Uses(*binding, influences.drawn) || repeated != traces) return DrawsByItself();
    binding->set_gives_probabilities(binding->signature().outputs() == kDiscreteActions &&
                                     std::ranges::all_of(traces, AreProbabilities));

    if (layout.rows == 1) return binding;
    const bool scaled = Uses(*binding, influences.scaled_by_batch);
    if (!scaled && IgnoresNeighbours(*binding, samples, traces)) return binding;
    if (!layout.rows_are_fixed || slow) continue;
    XW_ASSIGN_OR_RETURN(const bool alike, TreatsCopiesAlike(*binding, samples, layouts.size() > 1));
    if (!alike) continue;
    binding->KeepGamesApart();
    slow = *std::move(binding);
  }
  if (slow) return *std::move(slow);
  XW_RETURN_IF_ERROR(refusal);
  return Invalid("the model's rows affect each other, whichever axis is taken for the games'; ",
                 kHowToMarkTheAxis);
}

}  // namespace

absl::StatusOr<Binding> Probe(const Session& session, const Influences& influences, v1::Spec spec) {
  if (const std::optional<Config> config = ObjectsConfig(session, spec.config())) {
    return ProbeVersion(session, influences, MakeSpec(*config, spec.num_envs(), spec.autoreset()));
  }
  absl::Status refusal;
  for (const int version : PossibleVersions(session, spec)) {
    spec.mutable_config()->set_observation_version(version);
    absl::StatusOr<Binding> binding = ProbeVersion(session, influences, spec);
    refusal.Update(binding.status());
    if (!binding.ok()) continue;
    binding->set_observation_version(version);
    return binding;
  }
  return refusal;
}

}  // namespace xworld::onnx
