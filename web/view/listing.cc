#include "web/view/listing.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/status.h"
#include "base/utf8.h"

namespace xworld::web {
namespace {

constexpr int64_t kRows = 100;
constexpr size_t kPoints = 100;
constexpr int kMaxNames = 1000;
constexpr int kMaxProblems = 10;

struct Row {
  const std::string& agent() const { return indexed->Agent(player->agent); }

  const IndexedFolder* indexed;
  const IndexedFolder::File* file;
  const IndexedFolder::File::Player* player;
  size_t index;  // It counts in the order of the paths.
};

struct Filter {
  // This checks all but the run and the ending.
  bool Passes(const Row& row) const {
    const double score = std::round(row.player->score);
    return score >= least && score <= most && (!seed || *seed == row.file->seed) &&
           (agent.empty() || agent == AsUtf8(row.agent()));
  }

  std::string run;
  std::string agent;
  std::optional<uint64_t> seed;
  std::optional<v1::Ending> ending;
  double least;
  double most;
};

absl::StatusOr<Filter> FilterOf(const Request& request) {
  Filter filter = {.run = request.Parameter("run"), .agent = request.Parameter("agent")};
  XW_ASSIGN_OR_RETURN(filter.least, request.Number("least", 0));
  XW_ASSIGN_OR_RETURN(filter.most, request.Number("most", INT64_MAX));
  if (const std::string seed = request.Parameter("seed");
      !seed.empty() && !absl::SimpleAtoi(seed, &filter.seed.emplace())) {
    return Invalid("seed must be a whole number from 0, but is ", seed);
  }
  if (const std::string ending = request.Parameter("ending");
      !ending.empty() &&
      !v1::Ending_Parse(absl::AsciiStrToUpper(ending), &filter.ending.emplace())) {
    return Invalid("there is no ending ", ending);
  }
  return filter;
}

using Order = std::partial_ordering (*)(const Row&, const Row&);

template <auto kKey>
std::partial_ordering By(const Row& a, const Row& b) {
  return kKey(a) <=> kKey(b);
}

absl::StatusOr<Order> OrderOf(const std::string& sort) {
  if (sort.empty() || sort == "time") return By<[](const Row& row) { return row.file->written; }>;
  if (sort == "path") return By<[](const Row& row) { return row.index; }>;
  if (sort == "agent") return By<[](const Row& row) { return std::string_view(row.agent()); }>;
  if (sort == "score") return By<[](const Row& row) { return row.player->score; }>;
  if (sort == "frames") return By<[](const Row& row) { return row.player->frames; }>;
  if (sort == "ending") {
    return By<[](const Row& row) -> std::string_view {
      return v1::Ending_Name(row.player->ending);
    }>;
  }
  return Invalid("sort must be time, path, agent, score, frames or ending, but is ", sort);
}

// Afterwards the rows from `at` on come after all those before.
void SplitAt(std::span<Row> rows, size_t at, Order order, bool rising) {
  std::ranges::nth_element(rows, rows.begin() + at, [&](const Row& a, const Row& b) {
    const std::partial_ordering found = order(a, b);
    return (std::is_eq(found) ? a.index <=> b.index : found) ==
           (rising ? std::partial_ordering::less : std::partial_ordering::greater);
  });
}

std::vector<Row> Match(const FolderIndex& folder_index, const Filter& filter, Listing& listing) {
  std::vector<Row> rows;
  std::set<std::string_view> agents;
  std::map<v1::Ending, int> endings;
  for (const auto& [path, indexed] : folder_index.by_path) {
    listing.set_links(listing.links() + indexed->links);
    const bool in_run = filter.run.empty() || filter.run == indexed->RunPath();
    for (const IndexedFolder::File& file : indexed->files) {
      listing.set_total(listing.total() + static_cast<int>(file.players.size()));
      listing.set_unreadable(listing.unreadable() + int{file.players.empty()});
      if (file.players.empty() && listing.problems_size() < kMaxProblems) {
        listing.add_problems(AsUtf8(absl::StrCat(indexed->PathOf(file.name), ": ", file.problem)));
      }
      for (const IndexedFolder::File::Player& player : file.players) {
        const Row row = {indexed.get(), &file, &player, rows.size()};
        if (in_run && agents.size() < kMaxNames) agents.insert(row.agent());
        if (!in_run || !filter.Passes(row)) continue;
        ++endings[player.ending];
        if (filter.ending.value_or(player.ending) == player.ending) rows.push_back(row);
      }
    }
  }
  for (const std::string_view agent : agents) listing.add_agents(AsUtf8(agent));
  for (const auto& [ending, count] : endings) {
    (*listing.mutable_endings())[v1::Ending_Name(ending)] = count;
  }
  listing.set_matching(static_cast<int>(rows.size()));
  return rows;
}

// The rows are in the order of their paths.
void AddRuns(const FolderIndex& folder_index, std::span<const Row> rows, Listing& listing) {
  std::map<std::pair<const IndexedFolder*, int>, Listing::Run*> runs;
  for (const Row& row : rows) {
    Listing::Run*& run = runs[{row.indexed, row.player->agent}];
    if (run == nullptr) {
      if (listing.runs_size() == kMaxNames) continue;
      run = listing.add_runs();
      run->set_path(AsUtf8(row.indexed->RunPath()));
      run->set_link(EscapeForQuery(row.indexed->RunPath()));
      run->set_agent(AsUtf8(row.agent()));
      if (const auto& whole = row.indexed->run;
          whole && std::ssize(row.indexed->files) < whole->episodes) {
        run->set_planned_episodes(whole->episodes);
      }
      run->set_has_report(folder_index.by_path.at(row.indexed->RunPath())->has_report);
    }
    run->set_episodes(run->episodes() + 1);
    run->set_mean_score(run->mean_score() +
                        (row.player->score - run->mean_score()) / run->episodes());
  }
}

// A run's files are named after their episodes' numbers, and a recording's sort as they ended.
void AddCurve(std::span<const Row> rows, Listing& listing) {
  const size_t points = std::min(kPoints, rows.size());
  for (size_t i = 0, begin = 0; i < points; ++i) {
    const size_t end = rows.size() * (i + 1) / points;
    double sum = 0;
    for (const Row& row : rows.subspan(begin, end - begin)) sum += row.player->score;
    Listing::Point& point = *listing.add_curve();
    point.set_episodes(static_cast<int>(end));
    point.set_mean_score(sum / static_cast<double>(end - begin));
    begin = end;
  }
}

void AddEpisode(const Row& row, Listing::Episode& episode) {
  const std::string path = row.indexed->PathOf(row.file->name);
  episode.set_path(AsUtf8(path));
  episode.set_link(EscapeForQuery(path));
  episode.set_agent(AsUtf8(row.agent()));
  episode.set_player(static_cast<int>(row.player - row.file->players.data()));
  episode.set_place(row.player->place);
  episode.set_score(row.player->score);
  episode.set_ending(row.player->ending);
  episode.set_frames(row.player->frames);
  episode.set_seed(row.file->seed);
  episode.set_time(absl::ToDoubleSeconds(row.file->written - absl::UnixEpoch()));
}

}  // namespace

absl::StatusOr<Listing> List(const FolderIndex& folder_index, const Request& request) {
  XW_ASSIGN_OR_RETURN(const Filter filter, FilterOf(request));
  XW_ASSIGN_OR_RETURN(const Order order, OrderOf(request.Parameter("sort")));
  XW_ASSIGN_OR_RETURN(const int64_t offset, request.Number("offset", 0));
  const bool rising = request.Parameter("order") == "rising";

  Listing listing;
  listing.set_reading(!folder_index.whole);
  std::vector<Row> rows = Match(folder_index, filter, listing);
  AddRuns(folder_index, rows, listing);
  if (listing.runs_size() == 1) AddCurve(rows, listing);

  std::span<Row> page = rows;
  const auto skipped = static_cast<size_t>(std::min(offset, std::ssize(page)));
  SplitAt(page, skipped, order, rising);
  page = page.subspan(skipped);
  const auto shown = static_cast<size_t>(std::min(kRows, std::ssize(page)));
  SplitAt(page, shown, order, rising);
  for (page = page.first(shown); !page.empty(); page = page.subspan(1)) {
    SplitAt(page, 0, order, rising);
    AddEpisode(page.front(), *listing.add_episodes());
  }
  return listing;
}

}  // namespace xworld::web
