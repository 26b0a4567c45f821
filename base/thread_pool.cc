#include "base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <new>
#include <string>
#include <system_error>
#include <utility>

#include "base/cancel_scope.h"

namespace xworld {

namespace {

// Falling asleep and waking can take longer than a whole step, so a thread first waits a moment.
void SpinUntil(std::unique_lock<std::mutex>& lock, const auto& ready) {
  if (ready()) return;
  lock.unlock();
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!ready() && std::chrono::steady_clock::now() < until) std::this_thread::yield();
  lock.lock();
}

}  // namespace

struct ThreadPool::Loop {
  // Returns false if there was no piece to run.
  bool RunPiece() {
    if (halted.load(std::memory_order_relaxed)) return false;
    const int begin = next.fetch_add(grain, std::memory_order_relaxed);
    if (begin >= count) return false;
    try {
      body(begin, std::min(begin + grain, count));
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
    return true;
  }

  absl::FunctionRef<void(int, int)> body;
  int count;
  int grain;
  std::atomic<int> next = 0;
  std::atomic<bool> halted = false;
  std::atomic<bool> out_of_memory = false;
  std::atomic<int> helpers = 0;  // This changes only under the pool's mutex.
  Loop* next_listed = nullptr;   // This is guarded by the pool's mutex.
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
  Run(count, grain, std::min(threads(), count / (2 * grain)) - 1, body);
}

void ThreadPool::ForEach(int count, absl::FunctionRef<void(int)> body) {
  const int helpers = std::min(threads(), count) - 1;
  if (helpers <= 0) return Run(count, 1, 0, [&](int index, int /*end*/) { body(index); });
  std::atomic<bool> abandoned = false;
  const auto demand = [&](Demand outer) {
    if (outer == Demand::kNever) abandoned = true;
    return abandoned ? Demand::kNever : Demand::kNow;
  };
  Run(count, 1, helpers, [&](int index, int /*end*/) {
    const CancelScope scope(demand);
    try {
      body(index);
    } catch (const Abandoned&) {
      abandoned = true;
    }
  });
  if (abandoned) throw Abandoned();
}

void ThreadPool::Run(int count, int grain, int helpers, absl::FunctionRef<void(int, int)> body) {
  if (helpers <= 0) {
    for (int begin = 0; begin < count; begin += grain) {
      if (begin > 0) CancelScope::Check();
      body(begin, std::min(begin + grain, count));
    }
    return;
  }
  Loop loop = {.body = body, .count = count, .grain = grain};
  for (Share(loop, helpers); loop.halted.exchange(false); Share(loop, helpers)) {
    CancelScope::Check();
  }
  if (loop.out_of_memory) throw std::bad_alloc();
}

// Runs the loop until it is done or has to halt, and returns when no helper is left in it.
void ThreadPool::Share(Loop& loop, int helpers) {
  {
    const std::scoped_lock lock(mutex_);
    List(loop);
  }
  for (int i = 0; i < helpers; ++i) loop_listed_.notify_one();
  while (loop.RunPiece()) {
    if (CancelScope::Due()) loop.halted = true;
  }

  std::unique_lock lock(mutex_);
  Unlist(loop);
  const auto alone = [&loop] { return loop.helpers == 0; };
  SpinUntil(lock, alone);
  helper_left_.wait(lock, alone);
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    SpinUntil(lock, [this] { return listed_ > 0; });
    loop_listed_.wait(lock, [this] { return stopping_ || loops_ != nullptr; });
    if (stopping_) return;
    Loop* loop = loops_;
    for (Loop* other = loop->next_listed; other != nullptr; other = other->next_listed) {
      if (other->helpers < loop->helpers) loop = other;
    }
    ++loop->helpers;
    lock.unlock();
    bool more = loop->RunPiece();
    while (more && listed_.load(std::memory_order_relaxed) <= 1) more = loop->RunPiece();
    lock.lock();
    if (!more) Unlist(*loop);
    if (--loop->helpers == 0) helper_left_.notify_all();
    if (more && loop->next_listed != nullptr) {  // Among equals, the others come first now.
      Unlist(*loop);
      List(*loop);
    }
  }
}

void ThreadPool::List(Loop& loop) {
  Loop** end = &loops_;
  while (*end != nullptr) end = &(*end)->next_listed;
  *end = &loop;
  ++listed_;
}

void ThreadPool::Unlist(Loop& loop) {
  for (Loop** link = &loops_; *link != nullptr; link = &(*link)->next_listed) {
    if (*link == &loop) {
      *link = std::exchange(loop.next_listed, nullptr);
      --listed_;
      return;
    }
  }
}

}  // namespace xworld
