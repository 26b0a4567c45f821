#include "eval/run/metrics.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/status.h"

namespace xworld {
namespace {

using enum Metric::Kind;
using enum Metric::Better;

template <double (v1::Totals::*kTotal)() const>
constexpr Metric Total(std::string_view name, Metric::Better better) {
  return {name,
          kAmount,
          better,
          [](const v1::EpisodeRecord& episode) { return (episode.totals().*kTotal)(); },
          [](const v1::AgentSummary& agent) { return (agent.totals().*kTotal)(); },
          /*is_total=*/true};
}

constexpr Metric kMetrics[] = {
    {"score", kScore, kHigher, [](const auto& episode) { return episode.score(); },
     [](const auto& agent) { return agent.score().mean(); }},
    {"survival", kShare, kHigher,
     [](const auto& episode) { return episode.ending() == v1::TIME_LIMIT ? 1.0 : 0.0; },
     [](const auto& agent) { return 1.0 * agent.endings().time_limit() / agent.episodes(); }},
    {"contacts", kAmount, kLower, [](const auto& episode) { return 1.0 * episode.contacts(); },
     [](const auto& agent) { return agent.contacts_per_episode(); }},
    Total<&v1::Totals::cost>("cost", kLower),
    Total<&v1::Totals::progress>("progress", kHigher),
    Total<&v1::Totals::contact>("contact", kLower),
    Total<&v1::Totals::fall>("fall", kLower),
    Total<&v1::Totals::place>("place", kHigher),
    Total<&v1::Totals::time>("time", kHigher),
    Total<&v1::Totals::near>("near", kLower),
    Total<&v1::Totals::edge>("edge", kLower),
    Total<&v1::Totals::air>("air", kLower),
    Total<&v1::Totals::lateral>("lateral", kLower),
    Total<&v1::Totals::steer>("steer", kLower),
};

}  // namespace

absl::Status Metric::CheckHas(const v1::AgentSummary& agent) const {
  if (!is_total || agent.has_totals()) return absl::OkStatus();
  return Invalid(agent.name(), " has no totals of ", name,
                 ", since an earlier release played it; evaluate it again");
}

double Metric::MeanOver(const v1::AgentSummary& agent, int episodes) const {
  double sum = 0;
  for (int i = 0; i < episodes; ++i) sum += of(agent.records(i));
  return sum / episodes;
}

std::span<const Metric> Metrics() { return kMetrics; }

std::string MetricNames() {
  return absl::StrJoin(kMetrics, ", ",
                       [](std::string* out, const Metric& each) { *out += each.name; });
}

absl::StatusOr<Metric> FindMetric(std::string_view name) {
  for (const Metric& metric : kMetrics) {
    if (name.empty() || absl::EqualsIgnoreCase(name, metric.name)) return metric;
  }
  return Invalid("unknown metric '", name.substr(0, 100), "'; the metrics are ", MetricNames());
}

}  // namespace xworld
