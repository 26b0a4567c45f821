// The service's logic: which batches exist, and for how long. It knows nothing of gRPC.

#ifndef XWORLD_RPC_SERVICE_H_
#define XWORLD_RPC_SERVICE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>

#include "absl/status/statusor.h"
#include "env/thread_pool.h"
#include "rpc/hosted_batch.h"
#include "rpc/service.pb.h"

namespace xworld {

struct ServiceOptions {
  int threads = AvailableCores();
  int64_t max_games = int64_t{2} * kMaxBatchGames;  // In all batches together.
  std::chrono::duration<double> lease = std::chrono::minutes(10);
};

class Service {
 public:
  // A unary call or a stream. While it exists, the batches that it has used do not expire.
  class Caller {
   public:
    explicit Caller(Service& service) : service_(service) {}
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller();

    absl::StatusOr<Reply> Call(const v1::Request& request);

   private:
    template <typename Request>
    absl::StatusOr<Reply> Forward(const Request& request);

    friend class Service;
    Service& service_;
    std::unordered_set<std::string> held_;
  };

  explicit Service(const ServiceOptions& options);
  ~Service();

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::shared_ptr<HostedBatch> batch;
    int holders = 0;
    Clock::time_point released;
  };

  absl::StatusOr<Reply> Create(const v1::CreateRequest& request, Caller& caller);
  absl::StatusOr<Reply> Close(const std::string& id, Caller& caller);
  absl::StatusOr<std::shared_ptr<HostedBatch>> Hold(const std::string& id, Caller& caller);
  void ExpireBatches();

  const ServiceOptions options_;
  ThreadPool pool_;
  std::atomic<int64_t> games_ = 0;

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> batches_;
  bool stopping_ = false;
  std::condition_variable stop_requested_;
  std::thread reaper_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_H_
