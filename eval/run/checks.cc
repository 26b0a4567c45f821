#include "eval/run/checks.h"

#include "base/status.h"
#include "eval/run/plan.h"

namespace xworld {

absl::Status CheckRecords(const google::protobuf::RepeatedPtrField<v1::EpisodeRecord>& records,
                          int episodes) {
  XW_RETURN_IF_ERROR(CheckRange("episodes", episodes, 1, kMaxEpisodes));
  if (records.size() != episodes) {
    return Invalid("there are ", records.size(), " records of ", episodes, " episodes");
  }
  for (const v1::EpisodeRecord& record : records) {
    XW_RETURN_IF_ERROR(CheckRange("a score", record.score(), 0, 1e12));
    if (record.ending() == v1::RUNNING || !v1::Ending_IsValid(record.ending())) {
      return Invalid("an episode has no ending");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckReport(const v1::Report& report) {
  if (report.format_version() > 0) {
    return Invalid("the report is newer than this release; upgrade XWorld");
  }
  if (report.agents().empty()) return Invalid("it is not a run's report");
  XW_RETURN_IF_ERROR(CheckRange("the number of agents", report.agents_size(), 1, kMaxAgents));
  for (const v1::AgentSummary& agent : report.agents()) {
    XW_RETURN_IF_ERROR(CheckName(agent.name()));
    XW_RETURN_IF_ERROR(Within(agent.name(), CheckRecords(agent.records(), agent.episodes())));
    XW_RETURN_IF_ERROR(
        CheckRange("the number of worst episodes", agent.worst_episodes_size(), 0, kWorstEpisodes));
    for (const int episode : agent.worst_episodes()) {
      XW_RETURN_IF_ERROR(CheckRange("a worst episode", episode, 0, agent.episodes() - 1));
    }
    XW_RETURN_IF_ERROR(CheckRange("the number of typical episodes", agent.typical_episodes_size(),
                                  0, kTypicalEpisodes));
    for (const int episode : agent.typical_episodes()) {
      XW_RETURN_IF_ERROR(CheckRange("a typical episode", episode, 0, agent.episodes() - 1));
    }
  }
  return absl::OkStatus();
}

}  // namespace xworld
