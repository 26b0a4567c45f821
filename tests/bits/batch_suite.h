// The contract of a batch, as one suite for the engine, the unary calls and the stream.

#ifndef XWORLD_TESTS_BITS_BATCH_SUITE_H_
#define XWORLD_TESTS_BITS_BATCH_SUITE_H_

#include <functional>
#include <memory>
#include <ostream>
#include <string>

#include "env/batch/batch.h"
#include "gtest/gtest.h"

namespace xworld {

struct BatchMaker {
  std::string name;
  std::function<absl::StatusOr<std::unique_ptr<Batch>>(const v1::Config&, int, v1::Autoreset)> make;
};

inline void PrintTo(const BatchMaker& maker, std::ostream* out) { *out << maker.name; }

class BatchTest : public testing::TestWithParam<BatchMaker> {};

}  // namespace xworld

#endif  // XWORLD_TESTS_BITS_BATCH_SUITE_H_
