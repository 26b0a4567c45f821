// The service's logic: which batches and jobs exist, and for how long. It knows nothing of gRPC.

#ifndef XWORLD_RPC_SERVICE_SERVICE_H_
#define XWORLD_RPC_SERVICE_SERVICE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "absl/status/statusor.h"
#include "rpc/host/host.h"
#include "rpc/service.pb.h"
#include "rpc/service/hosted_batch.h"
#include "rpc/service/hosted_job.h"

namespace xworld {

// Makes a message fit for the wire. It may quote the user's bytes, and a header holds 8 KB.
std::string WireMessage(const absl::Status& status);

// Returns what a stream sends for a call.
Reply OrRefusal(const absl::StatusOr<Reply>& outcome);

class Service {
 public:
  // A unary call or a stream. While it exists, the batches that it has used do not expire.
  class Caller {
   public:
    // `peer` is for the log. A long call asks `gone` now and then whether its client has left.
    Caller(
        Service& service, std::string peer, std::function<bool()> gone = [] { return false; })
        : service_(service), peer_(std::move(peer)), gone_(std::move(gone)) {}
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller() { Release(); }

    // `bytes` are a Request, or the message of its field `call` if that is given.
    absl::StatusOr<Reply> Call(std::string_view bytes,
                               const google::protobuf::FieldDescriptor* call = nullptr);

   private:
    void Release();
    absl::StatusOr<Reply> Dispatch(const v1::Request& request);
    template <typename Request>
    absl::StatusOr<Reply> Forward(const Request& request);
    // Runs a call on a batch or a job, and ends it if that is freed meanwhile.
    absl::StatusOr<Reply> UnlessFreed(const std::string& id,
                                      absl::FunctionRef<absl::StatusOr<Reply>()> run);

    friend class Service;
    Service& service_;
    const std::string peer_;
    const std::function<bool()> gone_;
    std::unordered_set<std::string> held_;
  };

  explicit Service(const ServiceOptions& options);
  ~Service();

  // From now on no batch is created, and results tell their clients to save their work.
  void Drain() { host_.draining = true; }

  // From now on a call that has lost its client ends, even in the middle of a change.
  void Stop() { host_.stopping = true; }

  v1::ServerStatus Status();

 private:
  using Clock = std::chrono::steady_clock;

  // It holds a batch or a job. Once that is freed, it stays for the lease to tell the client so.
  struct Entry {
    bool freed() const { return !batch && !job; }
    // Ends its work, and logs `why`.
    void Retire(std::string_view why) const;

    Quota::Share share;
    std::shared_ptr<HostedBatch> batch;
    std::shared_ptr<HostedJob> job;
    std::shared_ptr<Usage> usage;
    std::string_view kind;
    uint32_t number = 0;
    std::string name;  // The log calls it this, since its id is a secret.
    Clock::time_point created = Clock::now();
    int holders = 0;
    Clock::time_point released;
  };

  // Serves a call that does not wait for its turn on a batch or a job.
  absl::Status Apply(const v1::Request& request, Caller& caller, Answer& answer);
  absl::Status Create(const v1::CreateRequest& request, Caller& caller,
                      v1::CreateResponse& created);
  absl::Status StartJob(const v1::StartJobRequest& request, Caller& caller,
                        v1::StartJobResponse& started);
  // Gives the entry its number and its id, which it returns, and logs `what` it is.
  std::string Add(Entry entry, Caller& caller, std::string_view what);
  absl::Status Close(const std::string& id, Caller& caller);
  absl::Status Free(uint32_t number, const Caller& caller);
  absl::Status CheckNotFreed(const std::string& id);
  struct Held {
    std::shared_ptr<HostedBatch> batch;
    std::shared_ptr<HostedJob> job;
    std::shared_ptr<Usage> usage;
  };
  // Keeps the entry for the caller.
  absl::StatusOr<Held> Hold(const std::string& id, Caller& caller);

  // Frees the batches whose lease has run out, and samples the count of steps.
  void DoHousekeeping();

  Host host_;
  const Clock::time_point started_ = Clock::now();
  std::atomic<int> shared_memory_;  // It is -1 once a batch has taken it.

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  uint32_t created_ = 0;
  bool trim_ = false;  // A batch or a job has gone since memory was last given back.
  std::deque<std::pair<Clock::time_point, int64_t>> recent_steps_ = {{started_, 0}};
  bool stopping_ = false;
  std::condition_variable stop_requested_;
  std::thread housekeeper_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_SERVICE_H_
