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
inline constexpr size_t kMaxPlanMebibytes = 1;

// Refuses a race.
absl::Status CheckSolo(const v1::Config& config);

// The keys that decide how an episode goes, without what an agent sees, does and is rewarded for.
v1::Config WorldOf(v1::Config config);

// Where an episode's replay lies, within its run's folder.
std::string ReplayFile(std::string_view replay_folder, int episode);

// Of an agent.
absl::Status CheckName(std::string_view name);

// Checks `wanted`, resolves its config and names its replay folders. With a `suite` there is one
// plan for each preset, and the config may only say what the agents see, do and are rewarded for.
absl::StatusOr<std::vector<v1::Plan>> MakePlans(v1::Plan wanted, std::string_view suite);

// Likewise, for agents that race each other. eval/run/seating.h says who meets whom.
absl::StatusOr<v1::Plan> MakeTournament(v1::Plan wanted);

inline bool IsTournament(const v1::Plan& plan) { return plan.config().players() > 1; }

// Of its folder within that of its suite or sweep. Empty for a run that stands alone.
std::string PartName(const v1::Plan& plan);

// A tournament plays each seed once for each player, in consecutive races.
uint64_t SeedOf(const v1::Plan& plan, int episode);
std::vector<uint64_t> SeedsOf(const v1::Plan& plan);

// Refuses to go on with a run whose plan.json is `stored`, unless that is `plan`.
absl::Status CheckCanResume(std::string_view stored, const v1::Plan& plan);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_PLAN_H_
