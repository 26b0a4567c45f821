#include "env/batch/engine.h"

#include <memory>

#include "tests/bits/batch_suite.h"

namespace xworld {
namespace {

absl::StatusOr<std::unique_ptr<Batch>> MakeEngine(const Config& config, int games,
                                                  v1::Autoreset mode) {
  static ThreadPool pool(2);
  return Engine::Create({.config = config, .num_envs = games, .autoreset = mode}, pool);
}

INSTANTIATE_TEST_SUITE_P(, BatchTest, testing::Values(BatchMaker{"engine", MakeEngine}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace xworld
