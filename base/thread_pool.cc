#include "base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>
#include <string>
#include <system_error>

namespace xworld {

struct ThreadPool::Loop {
  void RunPieces() {
    for (int begin; (begin = next.fetch_add(grain, std::memory_order_relaxed)) < count;) {
      try {
        body(begin, std::min(begin + grain, count));
      } catch (const std::bad_alloc&) {
        out_of_memory = true;
      }
    }
  }

  absl::FunctionRef<void(int, int)> body;
  int count;
  int grain;
  std::atomic<int> next = 0;
  std::atomic<bool> out_of_memory = false;
  std::atomic<int> helpers = 0;  // Changed under the pool's mutex,
  Loop* later = nullptr;         // as is this.
};

ThreadPool::ThreadPool(int threads) {
  try {
    for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { Work(); });
  } catch (const std::system_error& error) {
    Stop();
    throw std::system_error(error.code(), "cannot start " + std::to_string(threads) + " threads");
  }
}

ThreadPool::~ThreadPool() { Stop(); }

void ThreadPool::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  loop_listed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::For(int count, int grain, absl::FunctionRef<void(int, int)> body) {
  // Waking a thread takes about as long as a piece, so each helper must have a few to do.
  const int helpers = std::min(threads(), count / (2 * grain)) - 1;
  if (helpers <= 0) return body(0, count);

  Loop loop = {.body = body, .count = count, .grain = grain};
  {
    const std::scoped_lock lock(mutex_);
    Loop** end = &loops_;
    while (*end != nullptr) end = &(*end)->later;
    *end = &loop;
  }
  for (int i = 0; i < helpers; ++i) loop_listed_.notify_one();
  loop.RunPieces();

  std::unique_lock lock(mutex_);
  Unlist(loop);
  if (loop.helpers > 0) {
    // They are on their last pieces, which take less time than falling asleep and waking.
    lock.unlock();
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (loop.helpers > 0 && std::chrono::steady_clock::now() < until) std::this_thread::yield();
    lock.lock();
  }
  helper_left_.wait(lock, [&loop] { return loop.helpers == 0; });
  if (loop.out_of_memory) throw std::bad_alloc();
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    loop_listed_.wait(lock, [this] { return stopping_ || loops_ != nullptr; });
    if (stopping_) return;
    Loop& loop = *loops_;
    ++loop.helpers;
    lock.unlock();
    loop.RunPieces();
    lock.lock();
    Unlist(loop);
    if (--loop.helpers == 0) helper_left_.notify_all();
  }
}

void ThreadPool::Unlist(const Loop& loop) {
  for (Loop** link = &loops_; *link != nullptr; link = &(*link)->later) {
    if (*link == &loop) {
      *link = loop.later;
      return;
    }
  }
}

}  // namespace xworld
