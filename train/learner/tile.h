// The learner works on tiles of 64 games or samples, with one SIMD lane for each. These are its
// loops over a tile. No lane depends on another, so the width of a vector changes no bit.

#ifndef XWORLD_TRAIN_LEARNER_TILE_H_
#define XWORLD_TRAIN_LEARNER_TILE_H_

#include <array>
#include <cstdint>
#include <span>

#include "agents/matrix.h"
#include "train/learner/loss.h"

namespace xworld::learner {

inline constexpr int kTile = 64;

// One number for each of a tile's samples.
struct alignas(64) Lanes : std::array<float, kTile> {};

// What the policy did in a tile's games, and what it expected there.
struct Decisions {
  Lanes steer;
  Lanes pedal;
  Lanes jump;
  Lanes boost;
  Lanes log_prob;
  Lanes value;
};

struct Samples {
  Decisions taken;
  Lanes advantage;
  Lanes value_target;
  Lanes weight;  // It is the sample's share of the loss.
};

// Weighted sums of what a Loss reports.
struct LossTotals {
  Lanes entropy;
  Lanes value_error;
  Lanes kl;
};

// One input of a layer is (first_weight * x[first] + second_weight * x[second] - mean) * scale.
struct Input {
  int first;
  int second;
  float first_weight;
  float second_weight;
  float mean = 0;
  float scale = 1;
};

struct TileKernels {
  void (*combine)(std::span<const Input> inputs, const Lanes* x, Lanes* out);
  // With a mirror, the first half of `values` is even and the second odd; see network.h.
  void (*activate)(Activation activation, bool mirror, std::span<Lanes> values);
  // Turns the gradient by those activated `values` into the gradient by what they were before.
  void (*deactivate)(Activation activation, bool mirror, std::span<const Lanes> values,
                     Lanes* gradient);
  void (*decide)(bool continuous, const Lanes* outputs, uint64_t dice, Decisions& decisions);
  void (*differentiate)(bool continuous, const Lanes* outputs, const Samples& samples,
                        LossWeights weights, Lanes* gradient, LossTotals& totals);
};

// Gives the kernels of the best SIMD target.
TileKernels ChosenTileKernels();

}  // namespace xworld::learner

#endif  // XWORLD_TRAIN_LEARNER_TILE_H_
