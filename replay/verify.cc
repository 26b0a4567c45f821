#include "replay/verify.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/cancel_scope.h"
#include "base/progress.h"
#include "base/utf8.h"
#include "env/rules/hash.h"
#include "env/rules/reference.h"
#include "replay/playback.h"
#include "replay/timeline.h"

namespace xworld {
namespace {

static_assert(static_cast<int>(Event::Kind::kPlayerContact) == v1::Event::PLAYER_CONTACT);

void NoteDivergence(const ReplayView& replay_view, int first_step, int last_step,
                    v1::Verdict& verdict) {
  v1::Verdict::Divergence& at = *verdict.mutable_divergence();
  at.set_first_step(first_step);
  at.set_last_step(last_step);
  at.set_first_frame(replay_view.FrameAfter(first_step));
  at.set_last_frame(replay_view.FrameAfter(last_step));
  verdict.set_problem(
      last_step == 0 ? "it diverges at its start: the seed, state or config is not the recorded one"
                     : absl::StrFormat("it diverges between steps %d and %d (frames %d to %d)",
                                       first_step, last_step, at.first_frame(), at.last_frame()));
}

void PlayStep(const ReplayView& replay_view, int step, Game& game, std::span<TermTally> tallies) {
  const AllControls controls = replay_view.ActionsBefore(replay_view.FrameAfter(step) + 1);
  std::array<Terms, kMaxPlayers> counted = {};
  while (game.frame < replay_view.FrameAfter(step + 1) && !game.Ended()) {
    reference::PlayFrame(game, controls, counted.data());
  }
  for (size_t p = 0; p < tallies.size(); ++p) {
    tallies[p].Add([&](int term) { return counted[p][term]; });
  }
}

void CheckHashes(const Replay& replay, v1::Verdict& verdict) {
  const ReplayView replay_view = replay.replay_view();
  Game game = replay.start();
  std::vector<TermTally> tallies(replay.players());
  for (int p = 0; p < replay.players(); ++p) tallies[p] = TermTally::StartOf(game, p);
  for (int i = 0, step = 0; i < std::ssize(replay_view.hashes); ++i) {
    CancelScope::Check();
    for (; step < replay_view.StepOfHash(i); ++step) PlayStep(replay_view, step, game, tallies);
    if (HashGame(game) == replay_view.hashes[i]) continue;
    return NoteDivergence(replay_view, replay_view.StepOfHash(std::max(i - 1, 0)), step, verdict);
  }
  const v1::EpisodeRecord outcome = Outcome::Of(game).ToRecord(tallies);
  verdict.set_verified(SameOutcome(outcome, replay.message().outcome()));
  if (!verdict.verified()) {
    return verdict.set_problem("it does not have the outcome that it claims");
  }
  if (outcome.players().empty()) *verdict.add_totals() = outcome.totals();
  for (const v1::Player& player : outcome.players()) *verdict.add_totals() = player.totals();
}

void AddTimeline(const ReplayView& replay_view, v1::Verdict& verdict) {
  Playback playback(replay_view);
  std::deque<Event> events;
  AddEvents(playback, replay_view.first_frame(),
            verdict.has_divergence() ? verdict.divergence().first_frame() : replay_view.last_frame,
            events);
  for (const Event& event : events) {
    v1::Event& told = *verdict.add_timeline();
    told.set_kind(static_cast<v1::Event::Kind>(event.kind));
    told.set_frame(event.frame);
    told.set_score(event.score);
    if (replay_view.players() > 1 && !event.OfWeather()) told.set_player(event.player);
  }
}

}  // namespace

v1::Verdict Describe(const Replay& replay) {
  v1::Verdict verdict;
  *verdict.mutable_config() = replay.config();
  verdict.set_tag(replay.message().tag());
  verdict.set_staged(replay.message().has_state());
  if (verdict.staged()) verdict.set_start_hash(HashGame(replay.start()));
  verdict.set_first_frame(replay.first_frame());
  verdict.set_steps(replay.replay_view().steps());
  *verdict.mutable_outcome() = replay.message().outcome();
  return verdict;
}

v1::Verdict Verify(const Replay& replay, bool with_timeline) {
  v1::Verdict verdict = Describe(replay);
  CheckHashes(replay, verdict);
  if (with_timeline) AddTimeline(replay.replay_view(), verdict);
  return verdict;
}

v1::Verdict Verify(const absl::StatusOr<Replay>& replay, bool with_timeline) {
  if (replay.ok()) return Verify(*replay, with_timeline);
  v1::Verdict verdict;
  verdict.set_problem(AsUtf8(replay.status().message()));
  return verdict;
}

v1::Verdicts VerifyFiles(std::span<const std::string> files, ThreadPool& pool) {
  constexpr int kFilesPerUpdate = 256;
  const int count = static_cast<int>(files.size());
  v1::Verdicts verdicts;
  Progress progress("verifying", count);
  for (int first = 0; first < count; first += kFilesPerUpdate) {
    const int some = std::min(kFilesPerUpdate, count - first);
    for (int i = 0; i < some; ++i) verdicts.add_replays();
    pool.For(some, 1, [&](int begin, int end) {
      for (int i = first + begin; i < first + end; ++i) {
        *verdicts.mutable_replays(i) = Verify(Replay::Read(files[i]));
        verdicts.mutable_replays(i)->set_path(AsUtf8(files[i]));
      }
    });
    progress.Show(first + some);
  }
  return verdicts;
}

int TellingFrame(const v1::Verdict& verdict, int player) {
  const v1::EpisodeRecord& outcome = verdict.outcome();
  int frame = outcome.last_frame();
  const v1::Ending ending =
      outcome.players().empty() ? outcome.ending() : outcome.players(player).ending();
  if (ending == v1::RUNNING || ending == v1::TIME_LIMIT) return frame;
  for (const v1::Event& event : verdict.timeline()) {
    if (event.kind() == v1::Event::SINK && event.player() == player) frame = event.frame();
  }
  return frame;
}

}  // namespace xworld
