#include "base/thread_pool.h"

#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "base/cancel_scope.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

TEST(ThreadPoolTest, CallersAtOnceEachCoverTheirRangeExactlyOnce) {
  ThreadPool pool(4);
  std::vector<std::jthread> callers;
  callers.reserve(3);
  for (int caller = 0; caller < 3; ++caller) {
    callers.emplace_back([&pool] {
      for (int count = 0; count < 500; ++count) {
        std::vector<int> visits(count);
        pool.For(count, 8, [&](int begin, int end) {
          EXPECT_EQ(begin % 8, 0);
          for (int i = begin; i < end; ++i) ++visits[i];
        });
        ASSERT_THAT(visits, testing::Each(1));
      }
    });
  }
}

TEST(ThreadPoolTest, RunningOutOfMemoryOnAnyThreadReachesTheCaller) {
  ThreadPool pool(3);
  EXPECT_THROW(pool.For(1000, 1, [](int, int) { throw std::bad_alloc(); }), std::bad_alloc);
  const std::thread::id caller = std::this_thread::get_id();
  std::latch both_inside(2);
  const auto on_a_helper = [&](int begin, int /*end*/) {
    if (begin >= 2) return;
    both_inside.arrive_and_wait();
    if (std::this_thread::get_id() != caller) throw std::bad_alloc();
  };
  EXPECT_THROW(pool.For(1000, 1, on_a_helper), std::bad_alloc);
}

TEST(ThreadPoolTest, AllThreadsTakePart) {
  ThreadPool pool(3);
  std::latch all_inside(3);
  std::vector<std::thread::id> ids(3);
  pool.For(100, 1, [&](int begin, int /*end*/) {
    if (begin >= 3) return;
    ids[begin] = std::this_thread::get_id();
    all_inside.arrive_and_wait();
  });
  EXPECT_TRUE(ids[0] != ids[1] && ids[1] != ids[2] && ids[0] != ids[2]);
}

TEST(ThreadPoolTest, ALongLoopDoesNotKeepTheOnlyHelper) {
  ThreadPool pool(2);
  std::atomic<bool> over = false;
  std::atomic<bool> helper_taken = false;
  const std::jthread hog([&] {
    const std::thread::id caller = std::this_thread::get_id();
    pool.For(30'000, 1, [&](int, int) {
      if (std::this_thread::get_id() != caller) helper_taken = true;
      if (!over) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    over = true;
  });
  while (!helper_taken) std::this_thread::yield();
  std::latch both_inside(2);
  pool.For(4, 1, [&](int begin, int) {
    if (begin < 2) both_inside.arrive_and_wait();
  });
  EXPECT_FALSE(over.exchange(true));
}

TEST(ThreadPoolTest, ALoopThatNobodyWaitsForPausesOrEnds) {
  for (const int threads : {1, 3}) {
    ThreadPool pool(threads);
    std::atomic<int> done = 0;
    const auto run = [&](absl::FunctionRef<Demand(Demand)> ask) {
      const CancelScope scope(ask);
      done = 0;
      pool.For(300, 1, [&](int, int) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        ++done;
      });
    };
    EXPECT_THROW(run([](Demand) { return Demand::kNever; }), Abandoned);
    EXPECT_LT(done, 300);

    std::vector<int> seen;
    run([&](Demand) {
      seen.push_back(done);
      return seen.size() < 8 ? Demand::kLater : Demand::kNow;
    });
    EXPECT_EQ(seen.at(1), seen.at(7));
    EXPECT_EQ(done, 300);
  }
}

}  // namespace
}  // namespace xworld
