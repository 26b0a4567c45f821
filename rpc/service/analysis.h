// The short calls that touch no batch: comparing reports, and playing replays again.

#ifndef XWORLD_RPC_SERVICE_ANALYSIS_H_
#define XWORLD_RPC_SERVICE_ANALYSIS_H_

#include "rpc/host/host.h"
#include "rpc/service/answer.h"

namespace xworld {

absl::Status Analyse(const v1::CompareRequest& call, Host& host, Answer& answer);
absl::Status Analyse(const v1::VerifyReplayRequest& call, Host& host, Answer& answer);
absl::Status Analyse(const v1::SeekReplayRequest& call, Host& host, Answer& answer);
absl::Status Analyse(const v1::ShowReplayRequest& call, Host& host, Answer& answer);
absl::Status Analyse(const v1::ProbabilitiesRequest& call, Host& host, Answer& answer);
absl::Status Analyse(const v1::LastChanceRequest& call, Host& host, Answer& answer);
absl::Status Analyse(const v1::TakeOverRequest& call, Host& host, Answer& answer);
absl::Status Analyse(const v1::RenderReplayRequest& call, Host& host, Answer& answer);

}  // namespace xworld

#endif  // XWORLD_RPC_SERVICE_ANALYSIS_H_
