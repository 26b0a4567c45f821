#include "train/learner/ppo.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace xworld::learner {
namespace {

constexpr int kTilesInShard = 2;
constexpr int kMostShards = 32;
constexpr float kFullPaceShare = 0.1f;    // After this share of the run, the pace falls to 0.
constexpr float kLeastDeviation = 0.15f;  // It keeps rare inputs from being scaled up too far.
constexpr float kLeastMomentsRate = 0.01f;

thread_local Network::Pass pass;

double Total(const Lanes& lanes) { return std::accumulate(lanes.begin(), lanes.end(), 0.0); }

std::array<const float*, kTile> RowsAt(const float* observations, ptrdiff_t size) {
  std::array<const float*, kTile> rows;
  for (int i = 0; i < kTile; ++i) rows[i] = observations + i * size;
  return rows;
}

}  // namespace

Ppo::Ppo(const PpoSettings& settings, const std::vector<GameTile*>& tiles, const Perceptron* start)
    : settings_(settings),
      has_start_(start != nullptr),
      network_(settings.shape,
               settings.continuous ? ContinuousDriving::kInitialOutputs
                                   : DiscreteDriving::kInitialOutputs,
               settings.seed),
      optimizer_(settings.optimizer, network_),
      input_means_(network_.observation_size()),
      input_squares_(network_.observation_size(), 1) {
  const size_t steps = settings.horizon + 1;
  for (GameTile* games : tiles) {
    rollouts_.push_back({games, AlignedFloats(steps * kTile * network_.observation_size()),
                         std::vector<Step>(steps)});
  }
  ScaleInputs();
  if (start != nullptr) network_.Import(*start);
}

UpdateStatistics Ppo::Update(int64_t number, ThreadPool& pool) {
  const uint64_t dice = RandomBits(settings_.seed, Purpose::kDriver, number);
  pool.ForEach(static_cast<int>(rollouts_.size()), [&](int tile) {
    Play(rollouts_[tile], RandomBits(dice, Purpose::kDriver, tile));
    EstimateAdvantages(rollouts_[tile]);
  });
  UpdateStatistics statistics = {.reward = ListCandidates()};
  for (int epoch = 0; epoch < settings_.epochs && !candidates_.empty(); ++epoch) {
    DrawPicks(RandomBits(dice, Purpose::kExploration, epoch));
    const size_t parts = settings_.minibatches;
    for (size_t part = 0; part < parts; ++part) {
      const size_t begin = picks_.size() * part / parts;
      const size_t end = picks_.size() * (part + 1) / parts;
      if (begin < end) {
        Learn(std::span(picks_).subspan(begin, end - begin), number, pool, statistics);
      }
    }
  }
  if (2 * number < settings_.updates) FollowInputs(number);
  return statistics;
}

void Ppo::Play(Rollout& rollout, uint64_t dice) const {
  const ptrdiff_t size = network_.observation_size();
  float* observations = rollout.observations.data();
  rollout.games->Observe(observations);
  for (int t = 0; t <= settings_.horizon; ++t) {
    Step& step = rollout.steps[t];
    const Lanes* outputs = network_.Forward(RowsAt(observations, size), pass);
    kernels_.decide(settings_.continuous, outputs, Mix(dice + t), step.decisions);
    if (t == settings_.horizon) break;
    observations += kTile * size;
    rollout.games->Step(step.decisions, step.feedback, observations);
  }
}

// This is generalised advantage estimation. A step that does not count ends the sum.
void Ppo::EstimateAdvantages(Rollout& rollout) const {
  for (int t = settings_.horizon - 1; t >= 0; --t) {
    const auto& [decisions, feedback, unused] = rollout.steps[t];
    const Step& next = rollout.steps[t + 1];
    Lanes advantage;
    for (int i = 0; i < kTile; ++i) {
      const float future = next.decisions.value[i] + settings_.gae_lambda * next.advantage[i];
      const float gain = feedback.reward[i] + settings_.discount * feedback.goes_on[i] * future;
      advantage[i] = feedback.counts[i] * (gain - decisions.value[i]);
    }
    rollout.steps[t].advantage = advantage;
  }
}

double Ppo::ListCandidates() {
  const ptrdiff_t size = network_.observation_size();
  candidates_.resize(rollouts_.size() * settings_.horizon * kTile);
  size_t count = 0;
  double reward = 0;
  double sum = 0;
  double squares = 0;
  for (const Rollout& rollout : rollouts_) {
    const float* observation = rollout.observations.data();
    for (const Step& step : std::span(rollout.steps).first(settings_.horizon)) {
      for (int i = 0; i < kTile; ++i, observation += size) {
        if (step.feedback.counts[i] == 0) continue;
        const float advantage = step.advantage[i];
        candidates_[count++] = {observation, &step, i, advantage, /*weight=*/0};
        reward += step.feedback.reward[i];
        sum += advantage;
        squares += double{advantage} * advantage;
      }
    }
  }
  candidates_.resize(count);
  const double share = 1 / std::max(static_cast<double>(count), 1.0);
  const double mean = sum * share;
  const double scale = 1 / (std::sqrt(std::max(squares * share - mean * mean, 0.0)) + 1e-8);
  for (Pick& pick : candidates_) {
    pick.advantage = static_cast<float>((pick.advantage - mean) * scale);
    pick.weight = static_cast<float>(share * settings_.minibatches);
  }
  return reward * share;
}

// Most steps are dull, and add little to the gradient. So a step's odds of being picked are its
// |advantage| plus half the mean of that, and its weight undoes those odds.
void Ppo::DrawPicks(uint64_t dice) {
  picks_.clear();
  double sizes = 0;
  for (const Pick& pick : candidates_) sizes += std::abs(pick.advantage);
  if (settings_.sample_share == 1 || !(sizes > 0)) {
    picks_ = candidates_;
  } else {
    const auto count = static_cast<double>(candidates_.size());
    const double floor = sizes / count / 2;
    const double picks_per_size = std::max(settings_.sample_share * count, 1.0) / (1.5 * sizes);
    // The odds lie end to end, and a step is picked once for each whole number within its own.
    double position = TwoUniforms(dice)[0];
    int64_t passed = 0;
    for (Pick pick : candidates_) {
      const double odds = (std::abs(pick.advantage) + floor) * picks_per_size;
      const int64_t times = static_cast<int64_t>(position += odds) - passed;
      if (times == 0) continue;
      passed += times;
      pick.weight *= static_cast<float>(static_cast<double>(times) / odds);
      picks_.push_back(pick);
    }
  }
  for (size_t i = picks_.size(); i > 1 && settings_.minibatches > 1; --i) {
    std::swap(picks_[i - 1], picks_[Mix(dice + i) % i]);
  }
}

void Ppo::Differentiate(std::span<const Pick> picks, const LossWeights& weights,
                        Shard& shard) const {
  shard.gradient.assign(network_.parameter_count(), 0);
  shard.totals = {};
  for (size_t first = 0; first < picks.size(); first += kTile) {
    std::array<const float*, kTile> observations;
    Samples samples;
    for (int i = 0; i < kTile; ++i) {
      const Pick& pick = picks[std::min(first + i, picks.size() - 1)];
      const Decisions& taken = pick.step->decisions;
      observations[i] = pick.observation;
      for (const auto part : {&Decisions::steer, &Decisions::pedal, &Decisions::jump,
                              &Decisions::boost, &Decisions::log_prob}) {
        (samples.taken.*part)[i] = (taken.*part)[pick.lane];
      }
      samples.advantage[i] = pick.advantage;
      samples.value_target[i] = taken.value[pick.lane] + pick.step->advantage[pick.lane];
      samples.weight[i] = first + i < picks.size() ? pick.weight : 0;
    }
    const Lanes* outputs = network_.Forward(observations, pass);
    pass.gradient.resize(kOutputCount);
    kernels_.differentiate(settings_.continuous, outputs, samples, weights, pass.gradient.data(),
                           shard.totals);
    network_.Backward(pass, shard.gradient);
  }
}

void Ppo::Learn(std::span<const Pick> picks, int64_t number, ThreadPool& pool,
                UpdateStatistics& statistics) {
  const auto done = static_cast<float>(static_cast<double>(number) / settings_.updates);
  const float fading = std::min(1.0f, (1 - done) / (1 - kFullPaceShare));
  const float pace = done < settings_.warmup ? fading * done / settings_.warmup : fading;
  LossWeights weights = settings_.loss;
  weights.entropy *= fading;
  weights.steer_entropy *= fading;

  const size_t tiles = (picks.size() + kTile - 1) / kTile;
  const size_t count = std::min<size_t>((tiles + kTilesInShard - 1) / kTilesInShard, kMostShards);
  shards_.resize(std::max(shards_.size(), count));
  pool.ForEach(static_cast<int>(count), [&](int shard) {
    const size_t begin = tiles * shard / count * kTile;
    const size_t end = std::min(tiles * (shard + 1) / count * kTile, picks.size());
    Differentiate(picks.subspan(begin, end - begin), weights, shards_[shard]);
  });

  AlignedFloats& gradient = shards_[0].gradient;
  const double share = 1.0 / (settings_.epochs * settings_.minibatches);
  for (const Shard& shard : std::span(shards_).first(count)) {
    statistics.entropy += share * Total(shard.totals.entropy);
    statistics.value_error += share * Total(shard.totals.value_error);
    statistics.kl += share * Total(shard.totals.kl);
    if (&shard == shards_.data()) continue;
    std::ranges::transform(gradient, shard.gradient, gradient.begin(), std::plus());
  }
  statistics.gradient_norm += share * optimizer_.Step(gradient, pace, pool);
}

// Updates the running moments of the inputs, from the last observation of each game.
void Ppo::FollowInputs(int64_t number) {
  const ptrdiff_t size = network_.observation_size();
  std::vector<float> sums(size), squares(size);
  for (const Rollout& rollout : rollouts_) {
    for (const float* x : RowsAt(&rollout.observations[settings_.horizon * kTile * size], size)) {
      for (int n = 0; const Input& input : network_.inputs()) {
        const float value =
            input.first_weight * x[input.first] + input.second_weight * x[input.second];
        sums[n] += value;
        squares[n++] += value * value;
      }
    }
  }
  const float rate = std::max(1 / static_cast<float>(number + 1), kLeastMomentsRate);
  const auto games = static_cast<float>(rollouts_.size() * kTile);
  for (int n = 0; n < size; ++n) {
    if (n < network_.even_inputs()) input_means_[n] += rate * (sums[n] / games - input_means_[n]);
    input_squares_[n] += rate * (squares[n] / games - input_squares_[n]);
  }
  // A network that can drive already must go on doing what it did.
  const Perceptron before = has_start_ ? network_.Export() : Perceptron();
  ScaleInputs();
  if (has_start_) network_.Import(before);
}

void Ppo::ScaleInputs() {
  for (int n = 0; Input& input : network_.inputs()) {
    input.mean = input_means_[n];
    const float variance = std::max(input_squares_[n++] - input.mean * input.mean, 0.0f);
    input.scale = 1 / std::sqrt(variance + kLeastDeviation * kLeastDeviation);
  }
}

std::vector<std::span<float>> Ppo::State() {
  std::vector<std::span<float>> state = optimizer_.State();
  state.insert(state.end(), {network_.parameters(), input_means_, input_squares_});
  return state;
}

std::vector<float> Ppo::Save() {
  std::vector<float> saved;
  for (const std::span<float> part : State()) saved.insert(saved.end(), part.begin(), part.end());
  return saved;
}

bool Ppo::Restore(std::span<const float> saved) {
  if (saved.size() != Save().size()) return false;
  for (const std::span<float> part : State()) {
    std::ranges::copy(saved.first(part.size()), part.begin());
    saved = saved.subspan(part.size());
  }
  ScaleInputs();
  return true;
}

}  // namespace xworld::learner
