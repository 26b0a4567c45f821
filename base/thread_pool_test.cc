#include "base/thread_pool.h"

#include <latch>
#include <thread>
#include <vector>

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

}  // namespace
}  // namespace xworld
