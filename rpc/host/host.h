// What a server's batches and jobs share.

#ifndef XWORLD_RPC_HOST_HOST_H_
#define XWORLD_RPC_HOST_HOST_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/machine.h"
#include "base/thread_pool.h"
#include "env/batch/engine.h"
#include "render/observation/renderer.h"
#include "rpc/host/memory.h"
#include "rpc/host/quota.h"

namespace xworld {

inline constexpr int kLargestRequestMebibytes = 1900;  // A message holds less than 2 GiB.

struct ServiceOptions {
  int threads = AvailableCores();
  // This counts the games of all batches together.
  int64_t max_games = int64_t{2} * kMaxBatchGames;
  int64_t max_batches = 1024;
  int64_t max_memory = AvailableMemory() / 4 * 3;
  int64_t max_request = 256 << 20;
  std::chrono::duration<double> lease = std::chrono::minutes(10);
  // Set this only in a program whose main() can be a model's worker: see agents/onnx/worker.h.
  bool allow_onnx = false;
  // This is a file in memory that the server's owner has open too, for one batch's results.
  int shared_memory = -1;
  decltype(&render::CreateEngine) create_engine = render::CreateEngine;
  // Makes the page that plays a replay's file. Without it, a notebook gets only pictures.
  absl::StatusOr<std::string> (*replay_page)(std::string_view title, std::string file) = nullptr;
};

struct Host {
  explicit Host(const ServiceOptions& given)
      : options(given),
        pool(given.threads),
        games(given.max_games, "--max-games", "games", 1, &Usage::games),
        batches(given.max_batches, "--max-batches", "batches"),
        memory(given.max_memory, "--max-memory", "MiB of memory", 1 << 20, &Usage::bytes) {}

  absl::StatusOr<Quota::Share> Reserve(const Holdings& holdings,
                                       const v1::Spec& spec = v1::Spec::default_instance()) {
    return memory.Take(BytesOf(holdings, spec));
  }

  const ServiceOptions options;
  ThreadPool pool;
  Quota games;
  Quota batches;
  Quota memory;
  std::atomic<int64_t> steps = 0;
  std::atomic<bool> draining = false;
  std::atomic<bool> stopping = false;
};

}  // namespace xworld

#endif  // XWORLD_RPC_HOST_HOST_H_
