// Checks a run's plan, report, statistics, CSV and replays against each other.

#ifndef XWORLD_EVAL_REPORT_AUDIT_H_
#define XWORLD_EVAL_REPORT_AUDIT_H_

#include <string>
#include <vector>

#include "replay/replay.pb.h"

namespace xworld {

// Audits the runs at or below `paths`, and adds their verdicts. Those on all the replays there must
// be in `verdicts` already.
void AuditRuns(const std::vector<std::string>& paths, v1::Verdicts& verdicts);

}  // namespace xworld

#endif  // XWORLD_EVAL_REPORT_AUDIT_H_
