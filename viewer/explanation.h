// Adds to a replay on the page what tells why it went as it did. It is about the shown player.

#ifndef XWORLD_VIEWER_EXPLANATION_H_
#define XWORLD_VIEWER_EXPLANATION_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "replay/format.h"
#include "rpc/analysis.pb.h"
#include "rpc/host/host.h"
#include "viewer/page/showing.pb.h"

namespace xworld::viewer {

// Adds what the agent saw and preferred. The replay must verify.
absl::Status AddExplanation(std::string_view name, const v1::Agent& agent, const Replay& replay,
                            Host& host, page::Showing::Replay& shown);

// If the player crashes, adds its last chance and the rescue.
absl::Status AddCrash(const Replay& replay, Host& host, page::Showing::Replay& shown);

}  // namespace xworld::viewer

#endif  // XWORLD_VIEWER_EXPLANATION_H_
