// How long a server's process runs: until a signal, or until its owner has gone.

#ifndef XWORLD_RPC_TRANSPORT_LIFETIME_H_
#define XWORLD_RPC_TRANSPORT_LIFETIME_H_

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <memory>

#include "rpc/transport/server.h"

namespace xworld {

class Lifetime {
 public:
  // Must come before any thread starts, so that all of them leave the signals to Run(). Only a
  // private server has an `owner` other than 0.
  explicit Lifetime(pid_t owner);

  // Stops the server when its time has come. After SIGTERM its batches have `drain` to close.
  void Run(std::unique_ptr<Server> server, std::chrono::duration<double> drain) const;

 private:
  pid_t owner_;
  sigset_t stop_signals_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_TRANSPORT_LIFETIME_H_
