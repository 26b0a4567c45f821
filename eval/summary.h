// Statistics of played episodes.

#ifndef XWORLD_EVAL_SUMMARY_H_
#define XWORLD_EVAL_SUMMARY_H_

#include <span>

#include "eval/report.pb.h"

namespace xworld {

// There must be at least one episode.
v1::AgentSummary Summarise(std::span<const v1::EpisodeRecord> episodes);

}  // namespace xworld

#endif  // XWORLD_EVAL_SUMMARY_H_
