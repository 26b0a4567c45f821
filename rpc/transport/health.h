// gRPC's health service. The library's own reads each request, which a peer without the token
// could make 4 GiB long. This one reads none, and so says the same of any service's name.

#ifndef XWORLD_RPC_TRANSPORT_HEALTH_H_
#define XWORLD_RPC_TRANSPORT_HEALTH_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "rpc/health.pb.h"
#include "rpc/transport/call.h"
#include "rpc/transport/wire.h"

namespace xworld {

class Health {
 public:
  using Clock = std::chrono::system_clock;

  // A check's client has about this long to take its answer.
  static constexpr std::chrono::seconds kPatience{1};

  void StopServing() { serving_ = false; }

  // Says whether one more check may wait for Check(). gRPC would let any number wait, with data.
  bool MayWait() {
    const std::scoped_lock lock(mutex_);
    // If none has come for a while, those that are counted were cancelled on their way.
    if (Clock::now() - last_change_ > kLongestWay) waiting_ = 0;
    if (waiting_ == kMaxWaiting) return false;
    ++waiting_;
    last_change_ = Clock::now();
    return true;
  }

  // A check needs no token, so it gets no thread, and the oldest gives way to a new one. This and
  // DropChecksBefore() are for one thread only.
  void Check(std::shared_ptr<Call> call) {
    if (checks_.size() == kMaxChecks) DropOldest();
    call->Answer(Report(serving_));
    checks_.emplace_back(Clock::now(), std::move(call));
    const std::scoped_lock lock(mutex_);
    waiting_ = std::max(waiting_ - 1, 0);
    last_change_ = Clock::now();
  }

  void DropChecksBefore(Clock::time_point time) {
    while (!checks_.empty() && checks_.front().first < time) DropOldest();
  }

  // Returns when the client has gone.
  void Watch(Call& call) const {
    bool told = serving_;
    call.Write({Report(told)});
    for (; !call.Gone(); std::this_thread::sleep_for(kWatchPeriod)) {
      if (told == serving_) continue;
      told = !told;
      call.Write({Report(told)});
    }
  }

 private:
  static constexpr int kMaxWaiting = 64;
  static constexpr std::chrono::milliseconds kLongestWay{100};
  static constexpr size_t kMaxChecks = 16;
  static constexpr std::chrono::milliseconds kWatchPeriod{100};

  static grpc::ByteBuffer Report(bool serving) {
    using Response = grpc::health::v1::HealthCheckResponse;
    Response response;
    response.set_status(serving ? Response::SERVING : Response::NOT_SERVING);
    return ToBuffer(response, nullptr);
  }

  void DropOldest() {
    checks_.front().second->Drop();
    checks_.pop_front();
  }

  std::atomic<bool> serving_ = true;
  std::deque<std::pair<Clock::time_point, std::shared_ptr<Call>>> checks_;
  std::mutex mutex_;
  int waiting_ = 0;
  Clock::time_point last_change_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_HEALTH_H_
