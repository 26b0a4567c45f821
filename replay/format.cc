#include "replay/format.h"

#include <algorithm>
#include <cmath>

#include "base/bounded_parse.h"
#include "base/envelope.h"
#include "base/file.h"
#include "base/status.h"
#include "env/batch/timestep.h"
#include "env/rules/events.h"

namespace xworld {

Outcome Outcome::Of(const Game& game) {
  Outcome outcome = {game.seed,          game.frame,         game.physics(),
                     game.settings.cost, game.PlayerCount(), {}};
  for (int p = 0; p < outcome.players; ++p) outcome.standings[p] = Standing::Of(game.players[p]);
  return outcome;
}

v1::EpisodeRecord Outcome::ToRecord(std::span<const TermTally> tallies) const {
  v1::EpisodeRecord record;
  record.set_episode_seed(seed);
  record.set_last_frame(frame);
  standings[0].Export(record);
  for (int p = 0; players > 1 && p < players; ++p) *record.add_players() = standings[p].ToPlayer();
  for (int p = 0; p < std::ssize(tallies) && tallies[0].start_frame != TermTally::kBegunBefore;
       ++p) {
    const v1::Totals totals = tallies[p].Export(standings[p], players, cost);
    if (p == 0) *record.mutable_totals() = totals;
    if (players > 1) *record.mutable_players(p)->mutable_totals() = totals;
  }
  if (physics != Physics{}) {
    v1::EpisodeRecord::Physics& drawn = *record.mutable_physics();
    drawn.set_gravity(physics.gravity);
    drawn.set_power(physics.power);
    drawn.set_grip(physics.grip);
    drawn.set_road_width(physics.road_width);
    drawn.set_wind(physics.wind);
    drawn.set_action_delay(physics.action_delay);
  }
  return record;
}

v1::EpisodeRecord WithoutTotals(v1::EpisodeRecord record) {
  record.clear_totals();
  for (v1::Player& player : *record.mutable_players()) player.clear_totals();
  return record;
}

void KeepCommonParts(v1::EpisodeRecord& one, v1::EpisodeRecord& other) {
  if (one.has_totals() == other.has_totals()) return;
  v1::EpisodeRecord& fuller = one.has_totals() ? one : other;
  fuller = WithoutTotals(std::move(fuller));
}

bool SameOutcome(v1::EpisodeRecord one, v1::EpisodeRecord other) {
  KeepCommonParts(one, other);
  return one.SerializeAsString() == other.SerializeAsString();
}

bool IsFinished(const v1::EpisodeRecord& record) {
  return record.ending() != v1::RUNNING &&
         std::ranges::count(record.players(), v1::RUNNING, &v1::Player::ending) == 0;
}

void AppendStepAction(Controls controls, bool continuous, std::string& actions) {
  if (continuous) {
    actions += AsBytes(ContinuousAction(controls));
  } else {
    actions += AsBytes(std::array{int32_t{EncodeAction(controls, false)[0]}});
  }
}

absl::StatusOr<Replay> Replay::Parse(std::string_view file) {
  if (file.size() > kMaxReplayMebibytes << 20) {
    return Invalid("the file is over the ", kMaxReplayMebibytes, " MiB limit");
  }
  XW_ASSIGN_OR_RETURN(const std::string_view payload, Unwrap(kReplayFormat, file));
  Replay replay;
  XW_RETURN_IF_ERROR(ParseBounded(payload, kMaxReplayMebibytes << 20, replay.message_));
  XW_ASSIGN_OR_RETURN(*replay.message_.mutable_config(), Resolve(replay.config()));
  absl::Status status = replay.MakeStart();
  if (status.ok()) status = replay.CheckActions();
  if (status.ok()) status = replay.CheckCounts();
  XW_RETURN_IF_ERROR(Within("the file is corrupt", status));
  return replay;
}

absl::StatusOr<Replay> Replay::Read(const std::string& path) {
  XW_ASSIGN_OR_RETURN(const std::string file, ReadFile(path, kMaxReplayMebibytes));
  return Parse(file);
}

absl::Status Replay::MakeStart() {
  const Recipe recipe = RecipeOf(config(), message_.tag());
  if (message_.has_episode_seed()) {
    StartGame(start_, recipe.For(message_.episode_seed()), message_.episode_seed());
  } else if (message_.has_state()) {
    XW_ASSIGN_OR_RETURN(start_,
                        ImportState(message_.state(), config(), recipe, 0, Source::kEngine));
  } else {
    return Invalid("it has neither a seed nor a starting state");
  }
  return start_.Ended() ? Invalid("it starts after the episode's end") : absl::OkStatus();
}

absl::Status Replay::CheckActions() const {
  const std::string& actions = message_.actions();
  if (actions.size() % (size_t{1} * players() * BytesPerAction(continuous())) != 0) {
    return Invalid("an action is cut off");
  }
  for (size_t i = 0; i < actions.size(); ++i) {
    const auto byte = static_cast<uint8_t>(actions[i]);
    const bool known = !continuous() ? byte < kDiscreteActions
                       : i % 3 == 2  ? byte < 4
                                     : byte != 128;
    if (!known) return Invalid("action ", i / BytesPerAction(continuous()), " is unknown");
  }
  return absl::OkStatus();
}

absl::Status Replay::CheckCounts() const {
  const v1::EpisodeRecord& outcome = message_.outcome();
  XW_RETURN_IF_ERROR(
      CheckRange("the last frame", last_frame(), first_frame() + 1, start_.settings.max_frames));
  if (!std::isfinite(outcome.score()) || !v1::Ending_IsValid(outcome.ending())) {
    return Invalid("its outcome is impossible");
  }
  const int needed = (last_frame() - first_frame() - 1) / config().frame_skip() + 1;
  const int steps = replay_view().steps();
  if (steps != needed) return Invalid("its frames need ", needed, " actions, not ", steps);
  XW_RETURN_IF_ERROR(CheckRange("hash_period", message_.hash_period(), 1, kMaxFramesLimit));
  const int hashes = (steps - 1) / message_.hash_period() + 2;
  if (message_.hashes_size() != hashes) {
    return Invalid("its actions need ", hashes, " hashes, not ", message_.hashes_size());
  }
  return absl::OkStatus();
}

v1::Ending Replay::EndingOf(int player) const {
  const v1::EpisodeRecord& outcome = message_.outcome();
  return player < outcome.players_size() ? outcome.players(player).ending() : outcome.ending();
}

int Replay::LastFrameOf(int player) const {
  const v1::EpisodeRecord& outcome = message_.outcome();
  const bool has_own = player < outcome.players_size() && EndingOf(player) != v1::RUNNING;
  return has_own ? outcome.players(player).last_frame() : last_frame();
}

int Replay::LastStepToDriveFrom(int player) const {
  const int frames = LastFrameOf(player) - int{EndingOf(player) != v1::RUNNING} - first_frame();
  return frames < 0 ? -1 : frames / config().frame_skip();
}

ReplayView Replay::replay_view() const {
  return {.start = &start_,
          .frame_skip = config().frame_skip(),
          .continuous = continuous(),
          .last_frame = last_frame(),
          .hash_period = message_.hash_period(),
          .actions = message_.actions(),
          .hashes = {message_.hashes().data(), static_cast<size_t>(message_.hashes_size())}};
}

std::string Replay::StepActions() const {
  const ReplayView all = replay_view();
  std::string actions;
  for (int i = 0; i < all.steps() * players(); ++i) {
    AppendStepAction(all.Action(i / players(), i % players()), continuous(), actions);
  }
  return actions;
}

}  // namespace xworld
