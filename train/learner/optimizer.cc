#include "train/learner/optimizer.h"

#include <algorithm>
#include <cmath>

namespace xworld::learner {
namespace {

// It keeps 16 partial sums, which is one fixed order and still runs in vectors.
float Norm(std::span<const float> values) {
  std::array<float, kWidestVector> parts = {};
  for (; values.size() >= parts.size(); values = values.subspan(parts.size())) {
    for (size_t i = 0; i < parts.size(); ++i) parts[i] += values[i] * values[i];
  }
  float total = 0;
  for (const float part : parts) total += part;
  for (const float value : values) total += value * value;
  return std::sqrt(total);
}

// Five Newton-Schulz steps of X = X (a + b X'X + c (X'X)^2), with Keller Jordan's coefficients.
void Orthogonalise(AlignedFloats& x, int rows, int columns) {
  constexpr int kSteps = 5;
  constexpr float kA = 3.4445f;
  constexpr float kB = -4.775f;
  constexpr float kC = 2.0315f;
  const float shrink = 1 / (Norm(x) + 1e-9f);
  for (float& value : x) value *= shrink;
  const size_t square = size_t{1} * columns * columns;
  AlignedFloats gram, factor, next;
  for (int step = 0; step < kSteps; ++step, x.swap(next)) {
    gram.assign(square, 0);
    factor.assign(square, 0);
    next.assign(x.size(), 0);
    AddProduct({x.data(), 1, columns}, {x.data(), columns}, {gram.data(), columns},
               {columns, columns, rows});
    AddProduct({gram.data(), columns}, {gram.data(), columns}, {factor.data(), columns},
               {columns, columns, columns});
    for (size_t i = 0; i < square; ++i) factor[i] = kC * factor[i] + kB * gram[i];
    for (size_t i = 0; i < square; i += columns + 1) factor[i] += kA;
    AddProduct({x.data(), columns}, {factor.data(), columns}, {next.data(), columns},
               {rows, columns, columns});
  }
}

}  // namespace

Optimizer::Optimizer(const OptimizerSettings& settings, Network& network)
    : settings_(settings),
      parameters_(network.parameters()),
      muon_blocks_(settings.muon ? network.HiddenBlocks() : std::vector<Block>()),
      momentum_(parameters_.size()),
      squares_(parameters_.size()) {}

float Optimizer::Step(std::span<float> gradient, float pace, ThreadPool& pool) {
  const float norm = Norm(gradient);
  const float shrink = std::min(1.0f, settings_.max_gradient_norm / (norm + 1e-6f));
  for (float& value : gradient) value *= shrink;
  pool.ForEach(static_cast<int>(muon_blocks_.size()),
               [&](int block) { StepMuon(muon_blocks_[block], gradient, pace); });
  StepAdam(gradient, pace);
  return norm;
}

void Optimizer::StepMuon(const Block& block, std::span<const float> gradient, float pace) {
  const float kept = settings_.muon_momentum;
  AlignedFloats direction(block.size());
  for (int i = 0, at = block.start; i < block.size(); ++i, ++at) {
    momentum_[at] += (1 - kept) * (gradient[at] - momentum_[at]);
    direction[i] = gradient[at] + kept * (momentum_[at] - gradient[at]);  // As Nesterov has it.
  }
  Orthogonalise(direction, block.inputs, block.outputs);
  const float rate = settings_.muon_rate * pace;
  const float decay = settings_.muon_decay;
  for (int i = 0, at = block.start; i < block.size(); ++i, ++at) {
    parameters_[at] -= rate * (direction[i] + decay * parameters_[at]);
  }
}

void Optimizer::StepAdam(std::span<const float> gradient, float pace) {
  constexpr float kMomentumKept = 0.9f;
  constexpr float kSquaresKept = 0.999f;
  start_shares_ = {start_shares_[0] * kMomentumKept, start_shares_[1] * kSquaresKept};
  const float rate = settings_.adam_rate * pace / (1 - start_shares_[0]);
  const float unbias = 1 / (1 - start_shares_[1]);
  const size_t first =
      muon_blocks_.empty() ? 0 : muon_blocks_.back().start + muon_blocks_.back().size();
  for (size_t i = first; i < parameters_.size(); ++i) {
    momentum_[i] += (1 - kMomentumKept) * (gradient[i] - momentum_[i]);
    squares_[i] += (1 - kSquaresKept) * (gradient[i] * gradient[i] - squares_[i]);
    parameters_[i] -= rate * momentum_[i] / (std::sqrt(squares_[i] * unbias) + 1e-6f);
  }
}

}  // namespace xworld::learner
