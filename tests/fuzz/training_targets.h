// The targets of what training reads: its settings, and the state that it resumes from.

#ifndef XWORLD_TESTS_FUZZ_TRAINING_TARGETS_H_
#define XWORLD_TESTS_FUZZ_TRAINING_TARGETS_H_

#include <string_view>

namespace xworld {

// A line with --steps, a line with --sweep or nothing, and a line for each --set.
bool TryTraining(std::string_view input);

// Changes to the TrainingState of a short run that is half done. The input is such a message, whose
// lists of numbers and files overwrite the first of that state's. The rest is merged into it.
bool TryResuming(std::string_view input);

}  // namespace xworld

#endif  // XWORLD_TESTS_FUZZ_TRAINING_TARGETS_H_
