#include "bench/link.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "absl/functional/function_ref.h"
#include "base/status.h"
#include "rpc/client/remote_batch.h"

namespace xworld {
namespace {

constexpr int kProbeGames = 2048;

// Times as many calls as fit in a quarter second, and at least five: a line gains speed with use.
absl::StatusOr<double> LeastSeconds(absl::FunctionRef<absl::Status()> call) {
  double least = INFINITY;
  double total = 0;
  for (int calls = 0; total < 0.25 || calls < 5; ++calls) {
    const auto begin = std::chrono::steady_clock::now();
    XW_RETURN_IF_ERROR(call());
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - begin;
    least = std::min(least, took.count());
    total += took.count();
  }
  return least;
}

}  // namespace

absl::StatusOr<Link> MeasureLink(const Endpoint& endpoint, const v1::ServerStatus& status) {
  Link link = {.games = std::clamp(status.max_games() - status.games(), 1, kProbeGames)};
  XW_ASSIGN_OR_RETURN(const auto batch, RemoteBatch::Create(Connect(endpoint), {}, link.games));
  Timestep results(batch->spec());
  XW_ASSIGN_OR_RETURN(link.round_trip,
                      LeastSeconds([&] { return batch->Observe(std::array{0}, results); }));
  XW_ASSIGN_OR_RETURN(const double seconds,
                      LeastSeconds([&] { return batch->Observe(kAllGames, results); }));
  // A long round trip is no lack of bandwidth. The floor stands for the noise in both times.
  const double carrying = std::max(seconds - link.round_trip, seconds / 200);
  for (const Timestep::Column& column : results.columns()) {
    link.bytes_per_second += static_cast<double>(column.bytes.size()) / carrying;
  }
  link.observations_per_second = link.games / seconds;
  return link;
}

}  // namespace xworld
