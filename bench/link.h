// Measures the line to a server.

#ifndef XWORLD_BENCH_LINK_H_
#define XWORLD_BENCH_LINK_H_

#include "absl/status/statusor.h"
#include "rpc/client/connection.h"

namespace xworld {

struct Link {
  double round_trip;  // s
  double bytes_per_second;
  double observations_per_second;
  int games;  // In the batch that was used.
};

// Uses a batch for which the server, going by its `status`, has room.
absl::StatusOr<Link> MeasureLink(const Endpoint& endpoint, const v1::ServerStatus& status);

}  // namespace xworld

#endif  // XWORLD_BENCH_LINK_H_
