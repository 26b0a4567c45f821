#include "cli/replay_text.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/differences.h"
#include "configs/config.h"
#include "eval/report/cells.h"

namespace xworld::cli {
namespace {

std::string_view Words(v1::Event::Kind kind) {
  switch (kind) {
    case v1::Event::BOOST:
      return "boosts";
    case v1::Event::JUMP:
      return "jumps";
    case v1::Event::RIVAL_CONTACT:
      return "hits a rival";
    case v1::Event::PLAYER_CONTACT:
      return "hits a player";
    case v1::Event::METEOR_CONTACT:
      return "hits a meteor";
    case v1::Event::RAIN_STARTS:
      return "rain starts";
    case v1::Event::RAIN_STOPS:
      return "rain stops";
    case v1::Event::SINK:
      return "sinks below the road";
    default:
      return "the episode ends";
  }
}

std::string EndingOf(const auto& outcome) {
  return outcome.ending() == v1::RUNNING ? "unfinished" : EndingName(outcome.ending());
}

std::string DescribeRace(const v1::EpisodeRecord& race) {
  Table rows = {{"player", "place", "grid slot", "score", "time", "contacts", "ending"}};
  for (const v1::Player& player : race.players()) {
    const bool out = player.place() > 0;
    rows.push_back({absl::StrCat(rows.size() - 1), out ? absl::StrCat(player.place()) : "",
                    absl::StrCat(player.grid_slot()), Grouped(player.score()),
                    Clock(out ? player.last_frame() : race.last_frame()),
                    Grouped(player.contacts()), EndingOf(player)});
  }
  return std::string(absl::StripTrailingAsciiWhitespace(AsText(rows)));
}

std::string Words(const v1::Event& event) {
  if (!event.has_player()) return std::string(Words(event.kind()));
  return absl::StrCat("player ", event.player(), " ",
                      event.kind() == v1::Event::END ? "ends its race" : Words(event.kind()));
}

}  // namespace

std::string Describe(const v1::EpisodeRecord& outcome) {
  if (!outcome.players().empty()) return DescribeRace(outcome);
  return absl::StrFormat("score %s after %s, contacts: %d, ending: %s", Grouped(outcome.score()),
                         Clock(outcome.last_frame()), outcome.contacts(), EndingOf(outcome));
}

std::string Describe(const v1::Verdict& verdict) {
  std::string text = absl::StrFormat(
      "%s: verified\n%s\nseed %d%s, tag %d, frames %d to %d in %s steps\n", verdict.path(),
      Describe(verdict.outcome()), verdict.outcome().episode_seed(),
      verdict.staged() ? " from a staged state" : "", verdict.tag(), verdict.first_frame(),
      verdict.outcome().last_frame(), Grouped(verdict.steps()));
  const std::vector<Difference> changes = Differences(verdict.config(), DefaultConfig());
  text += changes.empty() ? "the default config\n" : "the default config, but:\n";
  for (const Difference& change : changes) {
    absl::StrAppend(&text, change.key, ": ", change.first, "\n");
  }
  Table timeline = {{"event", "frame", "time", "score"}};
  for (const v1::Event& event : verdict.timeline()) {
    timeline.push_back(
        {Words(event), absl::StrCat(event.frame()), Clock(event.frame()), Grouped(event.score())});
  }
  return timeline.size() > 1 ? text + "\n" + AsText(timeline) : text;
}

std::string Describe(const v1::Verdicts& verdicts) {
  Table rows = {{"replay", "score", "time", "contacts", "ending"}};
  for (const v1::Verdict& verdict : verdicts.replays()) {
    if (!verdict.verified()) continue;
    const v1::EpisodeRecord& outcome = verdict.outcome();
    const auto add = [&](const std::string& name, const auto& of) {
      rows.push_back({name, Grouped(of.score()), Clock(outcome.last_frame()),
                      Grouped(of.contacts()), EndingOf(of)});
    };
    const auto& players = outcome.players();
    const auto winner = std::ranges::find(players, 1, &v1::Player::place);
    winner == players.end()
        ? add(verdict.path(), outcome)
        : add(absl::StrCat(verdict.path(), ", won by player ", winner - players.begin()), *winner);
  }
  return absl::StrFormat("%s\n%s of %s replays verified\n", AsText(rows),
                         Grouped(static_cast<double>(rows.size() - 1)),
                         Grouped(verdicts.replays_size()));
}

std::string DescribeRuns(const v1::Verdicts& verdicts) {
  std::string text;
  for (const v1::Verdicts::Run& run : verdicts.runs()) {
    if (run.verified()) absl::StrAppend(&text, run.path(), ": ", run.finding(), "\n");
  }
  return text;
}

}  // namespace xworld::cli
