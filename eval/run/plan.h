// What an evaluation is going to play.

#ifndef XWORLD_EVAL_RUN_PLAN_H_
#define XWORLD_EVAL_RUN_PLAN_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

inline constexpr int kMaxEpisodes = 1'000'000;
inline constexpr int kMaxAgents = 64;
inline constexpr int64_t kMaxTrainedSteps = 1'000'000'000'000'000'000;

// Refuses a race.
absl::Status CheckSolo(const v1::Config& config);

// Keeps the keys that decide how an episode goes, without what an agent sees, does and is rewarded
// for.
v1::Config WorldOf(v1::Config config);

// Refuses an empty or overlong name of an agent, a method or a run.
absl::Status CheckName(std::string_view name);

// Checks `wanted`, resolves its config and names its replay folders. With a `suite` there is one
// plan for each preset, and the config may only say what the agents see, do and are rewarded for.
absl::StatusOr<std::vector<v1::Plan>> MakePlans(v1::Plan wanted, std::string_view suite);

// Checks and resolves the plan of a tournament. eval/run/seating.h says who meets whom.
absl::StatusOr<v1::Plan> MakeTournament(v1::Plan wanted);

inline bool IsTournament(const v1::Plan& plan) { return plan.config().players() > 1; }

// Each agent plays the plan's episodes by itself, but a tournament's all share one list.
inline int ListCount(const v1::Plan& plan) { return IsTournament(plan) ? 1 : plan.agents_size(); }

// A run's CSV has a row for each player of each episode.
int64_t CsvRowCount(const v1::Plan& plan);

// A CSV has an agent's name on each row, which this many bytes can hold.
int64_t LongestName(const v1::Plan& plan);

// Says how many replays a run keeps of each list. They are those of its worst episodes.
int KeptReplays(const v1::Plan& plan);

// Names its folder among its job's. It is empty for a run that stands alone.
std::string PartName(const v1::Plan& plan);

// A tournament plays each seed once for each player, in consecutive races.
uint64_t SeedOf(const v1::Plan& plan, int episode);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_PLAN_H_
