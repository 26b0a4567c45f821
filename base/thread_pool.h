// Threads that share loops, for any number of batches at once. Idle threads soon sleep.

#ifndef XWORLD_BASE_THREAD_POOL_H_
#define XWORLD_BASE_THREAD_POOL_H_

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/machine.h"

namespace xworld {

class ThreadPool {
 public:
  // A loop runs on its caller's thread and on up to `threads` - 1 more.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  // Calls body(begin, end) on pieces of [0, count) that start at multiples of `grain`, and returns
  // when all are done. Allocates nothing. Between pieces it heeds the caller's CancelScope, which
  // the body must not. Loops that run at once share the threads evenly.
  void For(int count, int grain, absl::FunctionRef<void(int, int)> body);

  // Calls body(index) for pieces that are each worth waking a thread. The body may run loops of its
  // own, and call CancelScope::Check(), which ends it if the work is abandoned but never pauses it.
  void ForEach(int count, absl::FunctionRef<void(int)> body);

 private:
  struct Loop;

  void Run(int count, int grain, int helpers, absl::FunctionRef<void(int, int)> body);
  void Stop();
  void Work();
  void Share(Loop& loop, int helpers);
  void List(Loop& loop);
  void Unlist(Loop& loop);

  std::mutex mutex_;
  std::condition_variable loop_listed_;
  std::condition_variable helper_left_;
  Loop* loops_ = nullptr;  // This lists the loops that may have pieces left.
  std::atomic<int> listed_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace xworld

#endif  // XWORLD_BASE_THREAD_POOL_H_
