#include "bench/link.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/status.h"
#include "rpc/client/remote_batch.h"

namespace xworld {
namespace {

constexpr int kProbeGames = 2048;

// Of as many calls as fit in a quarter of a second, and at least three.
absl::StatusOr<double> MedianSeconds(absl::FunctionRef<absl::Status()> call) {
  std::vector<double> times;
  double total = 0;
  while (total < 0.25 || times.size() < 3) {
    const auto begin = std::chrono::steady_clock::now();
    XW_RETURN_IF_ERROR(call());
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count());
    total += times.back();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

absl::StatusOr<Link> MeasureLink(const Endpoint& endpoint, const v1::ServerStatus& status) {
  Link link = {.games = std::clamp(status.max_games() - status.games(), 1, kProbeGames)};
  XW_ASSIGN_OR_RETURN(const auto batch, RemoteBatch::Create(Connect(endpoint), {}, link.games));
  Timestep results(batch->spec());
  XW_ASSIGN_OR_RETURN(link.round_trip,
                      MedianSeconds([&] { return batch->Observe(std::array{0}, results); }));
  XW_ASSIGN_OR_RETURN(const double seconds,
                      MedianSeconds([&] { return batch->Observe(kAllGames, results); }));
  for (const Timestep::Column& column : results.columns()) {
    link.bytes_per_second += static_cast<double>(column.bytes.size()) / seconds;
  }
  link.observations_per_second = link.games / seconds;
  return link;
}

}  // namespace xworld
