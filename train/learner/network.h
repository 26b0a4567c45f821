// The perceptron that is trained, whose outputs policy.h explains.
//
// The game is the same in a mirror. A network that knows so has its neurons in pairs, which swap in
// the mirror. It holds each pair as half their sum, which is even, and half their difference, which
// is odd. Even values then depend only on even ones and odd on odd, so a layer is two blocks of a
// quarter of the size. Without the mirror every value counts as even.

#ifndef XWORLD_TRAIN_LEARNER_NETWORK_H_
#define XWORLD_TRAIN_LEARNER_NETWORK_H_

#include <cstdint>
#include <span>
#include <vector>

#include "agents/perceptron.h"
#include "train/learner/tile.h"

namespace xworld::learner {

struct Shape {
  int observation_version;
  std::vector<int> hidden;  // With the mirror each width is even.
  Activation activation;
  bool mirror;
};

// A matrix among the parameters, with a row of `outputs` weights for each of its `inputs`.
struct Block {
  int size() const { return inputs * outputs; }

  int first_input;
  int inputs;
  int first_output;
  int outputs;
  int start = 0;
};

class Network {
 public:
  // What a tile leaves behind on its way through the network.
  struct Pass {
    std::vector<Lanes> observed;
    std::vector<std::vector<Lanes>> values;  // These go into each layer, and out of the last.
    std::vector<Lanes> gradient;
    std::vector<Lanes> earlier_gradient;
    std::vector<Lanes> transposed;
  };

  // The outputs start near `initial_outputs`.
  Network(const Shape& shape, const Outputs& initial_outputs, uint64_t seed);

  int observation_size() const { return static_cast<int>(layers_[0].inputs.size()); }

  // First come the blocks of the hidden layers, and then the head and all the biases.
  std::span<float> parameters() { return parameters_; }
  size_t parameter_count() const { return parameters_.size(); }
  std::vector<Block> HiddenBlocks() const;

  // The first layer's inputs, whose means and scales the learner sets. Only the even have a mean.
  std::span<Input> inputs() { return layers_[0].inputs; }
  int even_inputs() const { return layers_[0].blocks[0].inputs; }

  // Takes a tile's observations, and gives its outputs.
  const Lanes* Forward(std::span<const float* const> observations, Pass& pass) const;

  // Takes the gradient by the outputs from `pass.gradient`, and adds that by the parameters.
  void Backward(Pass& pass, std::span<float> gradient) const;

  // Gives the same function of the observation, with the mirror and the scaling multiplied out.
  Perceptron Export() const;

  // Takes over a plain network of the same shape. With the mirror it takes the symmetric part.
  void Import(const Perceptron& plain);

 private:
  struct Layer {
    std::vector<Input> inputs;  // They say how its inputs follow from plain neurons.
    std::vector<Block> blocks;  // The even one is first, and alone has biases.
    int outputs;
    int bias_start;
  };

  void LayOut(const Shape& shape);
  void Randomise(const Outputs& initial_outputs, uint64_t seed);
  bool IsHidden(const Layer& layer) const { return &layer != &layers_.back(); }

  Activation activation_;
  bool mirror_;
  std::vector<Layer> layers_;
  std::vector<float> parameters_;
  TileKernels kernels_ = ChosenTileKernels();
};

}  // namespace xworld::learner

#endif  // XWORLD_TRAIN_LEARNER_NETWORK_H_
