// The calls that touch no batch: evaluation's plans, statistics and reports, and replays.

#ifndef XWORLD_RPC_SERVICE_ANALYSIS_H_
#define XWORLD_RPC_SERVICE_ANALYSIS_H_

#include "absl/status/status.h"
#include "rpc/service.pb.h"
#include "rpc/service/host.h"

namespace xworld {

// An upper estimate of the memory that the call and its reply take.
int64_t BytesToAnalyse(const v1::Request& request);

absl::Status Analyse(const v1::Request& request, Host& host, v1::Response& response);

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_ANALYSIS_H_
