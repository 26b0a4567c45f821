#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/json.h"
#include "eval/report/cells.h"
#include "eval/report/chart.h"
#include "eval/report/escape.h"
#include "eval/report/reports.h"
#include "eval/run/plan.h"
#include "eval/run/run_folder.h"
#include "eval/run/seating.h"
#include "eval/stats/ratings.h"

namespace xworld {
namespace {

using Agent = v1::Standings::Agent;

constexpr int kRacesListed = 16;

std::vector<std::string> EndingNames() {
  std::vector<std::string> names;
  for (int ending = v1::TIME_LIMIT; ending <= v1::Ending_MAX; ++ending) {
    names.push_back(EndingName(static_cast<v1::Ending>(ending)));
  }
  return names;
}

std::vector<int> EndingCounts(const Agent& agent) {
  const v1::Standings::Endings& e = agent.endings();
  return {e.time_limit(), e.rival(), e.meteor(), e.edge(), e.hole(), e.player(), e.left_behind()};
}

std::vector<std::string> PlaceNames(int players) {
  const std::vector<std::string> all = {"1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"};
  return {all.begin(), all.begin() + players};
}

std::vector<int> PlaceCounts(const Agent& agent) {
  return {agent.places().begin(), agent.places().end()};
}

Table ShareTable(const std::string& title, const std::vector<std::string>& parts,
                 const std::vector<Agent>& agents, std::vector<int> (*counts)(const Agent&)) {
  Table table = {parts};
  table[0].insert(table[0].begin(), title);
  for (const Agent& agent : agents) {
    table.push_back({agent.name()});
    for (const double count : counts(agent)) table.back().push_back(Percent(count / agent.races()));
  }
  return table;
}

std::string SharePlot(const std::string& title, const std::vector<std::string>& parts,
                      const std::vector<Agent>& agents, std::vector<int> (*counts)(const Agent&)) {
  std::vector<Series> bars;
  for (const Agent& agent : agents) {
    Series& bar = bars.emplace_back(agent.name());
    for (const double count : counts(agent)) bar.marks.push_back({.y = count});
  }
  return ShareChart(title, parts, bars);
}

std::string RatingPlot(const std::vector<Agent>& agents) {
  std::vector<Series> rows;
  rows.reserve(agents.size());
  for (const Agent& agent : agents) {
    rows.push_back({agent.name(), {MarkOf(0, agent.rating(), agent.rating_interval())}});
  }
  return IntervalChart("Ratings", {.title = "rating", .from_zero = false}, rows);
}

std::vector<Table> Tables(const v1::Standings& standings, const std::vector<Agent>& agents) {
  Table ratings = {{"agent", "rating", "races", "wins", "mean place", "mean score"}};
  for (const Agent& agent : agents) {
    ratings.push_back({Label(agent), WithInterval(agent.rating(), agent.rating_interval()),
                       Grouped(agent.races()), Grouped(agent.wins()),
                       absl::StrFormat("%.2f", agent.mean_place()), Grouped(agent.mean_score())});
  }
  Table pairs = {{"head to head", "meetings", "places better in"}};
  for (const v1::Standings::HeadToHead& pair : standings.head_to_head()) {
    pairs.push_back({pair.agent() + " against " + pair.opponent(), Grouped(pair.meetings()),
                     WithInterval(pair.share(), pair.share_interval(), Percent)});
  }
  return {ratings,
          ShareTable("place", PlaceNames(standings.config().players()), agents, PlaceCounts),
          ShareTable("ending", EndingNames(), agents, EndingCounts), pairs};
}

std::string FirstRacesHtml(const v1::Plan& plan, const Records& races) {
  const int players = plan.config().players();
  const std::vector<int32_t> seating = Seating(plan);
  Table table = {{"race", "winner", "its player", "second place was settled at"}};
  for (int i = 0; i < std::min(races.size(), kRacesListed); ++i) {
    const auto& all = races[i].players();
    const auto first = std::ranges::find(all, 1, &v1::Player::place) - all.begin();
    table.push_back({absl::StrCat(i), plan.agents(seating[ptrdiff_t{i} * players + first]).name(),
                     absl::StrCat(first),
                     Clock(std::ranges::find(all, 2, &v1::Player::place)->last_frame())});
  }
  return Document::AsHtml(table) +
         "<p>races.csv has them all. To watch one whose replay was kept: <code>xworld replay . "
         "--episode RACE --player PLAYER --window</code></p>\n";
}

}  // namespace

std::string RacesCsv(const v1::Plan& plan, const Records& races) {
  std::string csv =
      "race,episode_seed,player,agent,grid_slot,place,score,ending,last_frame,contacts";
  const bool totals = HaveTotals(races);
  absl::StrAppend(&csv, totals ? TotalsHeadings() : "", "\n");
  const std::vector<int32_t> seating = Seating(plan);
  auto agent = seating.begin();
  for (int i = 0; i < races.size(); ++i) {
    for (int p = 0; p < races[i].players_size(); ++p) {
      const v1::Player& player = races[i].players(p);
      absl::StrAppendFormat(&csv, "%d,%d,%d,%s,%d,%d,%.17g,%s,%d,%d%s\n", i,
                            races[i].episode_seed(), p, EscapeCsv(plan.agents(*agent++).name()),
                            player.grid_slot(), player.place(), player.score(),
                            EndingName(player.ending()), player.last_frame(), player.contacts(),
                            totals ? TotalsCells(player.totals()) : "");
    }
  }
  return csv;
}

Document TournamentReport(const v1::Standings& standings, const v1::Plan& plan,
                          const Records& races) {
  const int players = standings.config().players();
  std::vector<Agent> agents(standings.agents().begin(), standings.agents().end());
  std::ranges::stable_sort(agents, std::greater(), &Agent::rating);
  Document document;
  document.AddHeadline(absl::StrFormat(
      "%s races of %d players on %s, seed %d", Grouped(standings.races()), players,
      plan.config_name().empty() ? "a custom config" : plan.config_name(), standings.seed()));
  document.AddTables(Tables(standings, agents));
  document.AddNote(
      "Brackets are 95% intervals over seeds, each played in every rotation of the grid.");
  if (!std::ranges::all_of(standings.head_to_head(),
                           &v1::Standings::HeadToHead::has_share_interval)) {
    document.AddNote(
        absl::StrCat("An agent or a pair needs ", kFewestRounds, " seeds to have one."));
  }
  document.AddPlots({{.data = RatingPlot(agents)},
                     {.data = SharePlot("Places", PlaceNames(players), agents, PlaceCounts)},
                     {.data = SharePlot("Endings", EndingNames(), agents, EndingCounts)}});
  document.AddSection("The first races", FirstRacesHtml(plan, races));
  document.AddFile(CsvFile(/*tournament=*/true), RacesCsv(plan, races));
  document.AddPage(kPageFile, "XWorld tournament");
  v1::Standings stored = standings;
  if (KeptReplays(plan) < plan.episodes()) *stored.mutable_records() = races;
  document.AddFile(kReportFile, ToJson(stored));
  return document;
}

}  // namespace xworld
