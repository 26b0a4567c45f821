#include "eval/stats/aggregate.h"

#include <vector>

#include "base/status_testing.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

// Aggregates one method, from each of its runs' mean cost at each checkpoint.
absl::StatusOr<v1::Aggregate> AggregateCosts(const std::vector<std::vector<double>>& checkpoints) {
  google::protobuf::RepeatedPtrField<v1::MethodRuns> methods;
  v1::MethodRuns& method = *methods.Add();
  method.set_name("method");
  for (const std::vector<double>& costs : checkpoints) {
    v1::MethodRuns::Run& run = *method.add_runs();
    run.set_source("a checkpoint");
    run.mutable_report()->set_trained_steps(1000 * method.runs_size());
    for (const double cost : costs) {
      v1::AgentSummary& agent = *run.mutable_report()->add_agents();
      agent.set_fingerprint(absl::StrCat(cost));
      agent.mutable_totals()->set_cost(cost);
    }
  }
  return Aggregate(methods, Disk(), *FindMetric("cost"));
}

TEST(AggregateTest, MeansMayBeNegative) {
  const auto aggregate = AggregateCosts({{-5, -4, -3, -2, -1}});
  ASSERT_THAT(aggregate, IsOk());
  const v1::Aggregate::Method& method = aggregate->methods(0);
  EXPECT_EQ(method.mean(), -3);
  EXPECT_LT(method.mean_interval().low(), -3.5);
  EXPECT_GT(method.mean_interval().high(), -2.5);
  EXPECT_EQ(method.profile(0).x(), -5);
  EXPECT_EQ(method.profile(0).y(), 0.2);
  EXPECT_EQ(method.profile().rbegin()->y(), 1);
}

TEST(AggregateTest, AnEarlyCheckpointsIntervalMayLieBeyondAllFinalValues) {
  const auto aggregate = AggregateCosts({{10, 20, 30, 40, 50}, {1, 2, 3, 4, 5}});
  ASSERT_THAT(aggregate, IsOk());
  const v1::Aggregate::Point& early = aggregate->methods(0).learning_curve(0);
  EXPECT_EQ(early.y(), 30);
  EXPECT_GT(early.interval().high(), 35);
}

}  // namespace
}  // namespace xworld
