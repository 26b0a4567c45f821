// Between the learner's outputs and those of a weights file.

#ifndef XWORLD_TRAIN_POLICY_FILE_H_
#define XWORLD_TRAIN_POLICY_FILE_H_

#include <string>

#include "agents/weights_file.h"
#include "train/learner/network.h"

namespace xworld {

// Gives a weights file whose best action, and whose softmax if it is discrete, are the network's.
std::string PolicyFile(const v1::Config& config, Perceptron network);

// Gives the learner's network for a weights file, with a value of 0. A file whose 36 scores are no
// sums of four independent choices keeps the odds of each single change from going straight on at
// full throttle.
Perceptron NetworkOf(const WeightsFile& file);

// It has the mirror if the file's network has.
learner::Shape ShapeOf(const WeightsFile& file);

}  // namespace xworld

#endif  // XWORLD_TRAIN_POLICY_FILE_H_
