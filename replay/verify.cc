#include "replay/verify.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/progress.h"
#include "base/utf8.h"
#include "env/rules/hash.h"
#include "replay/playback.h"
#include "replay/timeline.h"

namespace xworld {
namespace {

void NoteDivergence(const Replay& replay, int first_step, int last_step, v1::Verdict& verdict) {
  v1::Verdict::Divergence& at = *verdict.mutable_divergence();
  at.set_first_step(first_step);
  at.set_last_step(last_step);
  at.set_first_frame(replay.FrameAfter(first_step));
  at.set_last_frame(replay.FrameAfter(last_step));
  verdict.set_problem(
      last_step == 0 ? "it diverges at its start: the seed, state or config is not the recorded one"
                     : absl::StrFormat("it diverges between steps %d and %d (frames %d to %d)",
                                       first_step, last_step, at.first_frame(), at.last_frame()));
}

void CheckHashes(const Replay& replay, Kernels kernels, v1::Verdict& verdict) {
  const v1::Replay& recorded = replay.message();
  Playback playback(replay, kernels);
  int checked = 0;
  for (int i = 0; i < recorded.hashes_size(); ++i) {
    const int step = std::min(i * recorded.hash_period(), replay.steps());
    if (HashGame(playback.Seek(replay.FrameAfter(step))) != recorded.hashes(i)) {
      return NoteDivergence(replay, checked, step, verdict);
    }
    checked = step;
  }
  const v1::EpisodeRecord outcome = Outcome::Of(playback.Seek(replay.last_frame())).ToRecord();
  verdict.set_verified(outcome.SerializeAsString() == recorded.outcome().SerializeAsString());
  if (!verdict.verified()) verdict.set_problem("it does not have the outcome that it claims");
}

}  // namespace

v1::Verdict Verify(const Replay& replay, Kernels kernels, bool with_timeline) {
  v1::Verdict verdict;
  *verdict.mutable_config() = replay.config();
  verdict.set_tag(replay.message().tag());
  verdict.set_staged(replay.message().has_state());
  verdict.set_first_frame(replay.first_frame());
  verdict.set_steps(replay.steps());
  *verdict.mutable_outcome() = replay.message().outcome();
  CheckHashes(replay, kernels, verdict);
  if (with_timeline) {
    const int until =
        verdict.has_divergence() ? verdict.divergence().first_frame() : replay.last_frame();
    for (const v1::Event& event : Timeline(replay, kernels, until)) *verdict.add_timeline() = event;
  }
  return verdict;
}

v1::Verdict Verify(const absl::StatusOr<Replay>& replay, Kernels kernels, bool with_timeline) {
  if (replay.ok()) return Verify(*replay, kernels, with_timeline);
  v1::Verdict verdict;
  verdict.set_problem(AsUtf8(replay.status().message()));
  return verdict;
}

v1::Verdicts VerifyFiles(std::span<const std::string> files, Kernels kernels, ThreadPool& pool) {
  constexpr int kFilesPerUpdate = 256;
  const int count = static_cast<int>(files.size());
  v1::Verdicts verdicts;
  Progress progress("verifying", count);
  for (int first = 0; first < count; first += kFilesPerUpdate) {
    const int some = std::min(kFilesPerUpdate, count - first);
    for (int i = 0; i < some; ++i) verdicts.add_replays();
    pool.For(some, 1, [&](int begin, int end) {
      for (int i = first + begin; i < first + end; ++i) {
        *verdicts.mutable_replays(i) = Verify(Replay::Read(files[i]), kernels);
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
