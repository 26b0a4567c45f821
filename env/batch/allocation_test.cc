#include <atomic>
#include <cstdlib>
#include <new>
#include <vector>

#include "env/batch/engine.h"
#include "gtest/gtest.h"

namespace {
std::atomic<int> allocations = 0;
}  // namespace

void* operator new(size_t size) {
  ++allocations;
  void* memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace xworld {
namespace {

TEST(AllocationTest, SteppingAllocatesNothing) {
  constexpr int kGames = 601;
  for (const v1::Autoreset mode : {v1::NEXT_STEP, v1::SAME_STEP}) {
    const int at_start = allocations;
    ThreadPool pool(2);
    const auto engine = *Engine::Create({.num_envs = kGames, .autoreset = mode}, pool);
    Timestep results(engine->spec());
    Timestep finals(engine->spec());
    results.Resize(kGames);
    finals.Resize(kGames);
    const std::vector<int32_t> actions(kGames, DiscreteAction(1, 1));
    const std::vector<int32_t> some = {5, 3};
    ASSERT_GT(allocations, at_start);

    const int before = allocations;
    int ended = 0;
    bool ok = true;
    for (int step = 0; step < 200; ++step) {
      ok &= engine->Step(some, AsBytes(some), results, &finals).ok();
      ok &= engine->Step(kAllGames, AsBytes(actions), results, &finals).ok();
      ended += results.CountEnded();
    }
    EXPECT_EQ(allocations, before);
    EXPECT_TRUE(ok);
    EXPECT_GT(ended, kGames);
  }
}

TEST(AllocationTest, NorDoesARace) {
  ThreadPool pool(2);
  EngineOptions options = {.num_envs = 100, .all_players = true};
  options.config.set_players(4);
  const auto engine = *Engine::Create(options, pool);
  Timestep results(engine->spec());
  results.Resize(100);
  const std::vector<int32_t> actions(400, DiscreteAction(1, 1));
  const int before = allocations;
  int races = 0;
  for (int step = 0; step < 200; ++step) {
    const auto count = [&races](int32_t /*slot*/) { ++races; };
    engine->Step(kAllGames, AsBytes(actions), results, nullptr, count).IgnoreError();
  }
  EXPECT_EQ(allocations, before);
  EXPECT_GT(races, 100);
}

}  // namespace
}  // namespace xworld
