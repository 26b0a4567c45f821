#include "viewer/page/replay_player.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "agents/scripted.h"
#include "env/observation/observation.h"
#include "env/observation/reference.h"
#include "env/rules/events.h"
#include "env/rules/hash.h"
#include "env/rules/reference.h"
#include "viewer/page/writer.h"

namespace xworld::page {
namespace {

std::string Numbers(auto... values) {
  std::string json = ((std::to_string(static_cast<int64_t>(values)) + ",") + ...);
  json.back() = ']';
  return "[" + json;
}

std::string List(const auto& items, const auto& describe) {
  std::string json;
  for (const auto& item : items) json += (json.empty() ? "" : ",") + describe(item);
  return "[" + json + "]";
}

}  // namespace

ReplayPlayer::ReplayPlayer(PackedReplay packed)
    : packed_(std::move(packed)),
      playback_(packed_.replay_view()),
      checked_(packed_.label.start.frame),
      reached_(packed_.label.start) {}

bool ReplayPlayer::Check() {
  if (verdict_ != Verdict::kChecking) return false;
  const ReplayView& replay_view = playback_.replay_view();
  const int frame = replay_view.FrameAfter(replay_view.StepOfHash(matched_));
  AddEvents(playback_, checked_, frame, events_);
  if (!playback_.Matches(matched_)) {
    verdict_ = Verdict::kDiverges;
    return false;
  }
  checked_ = frame;
  reached_ = playback_.Seek(frame);
  if (++matched_ < std::ssize(replay_view.hashes)) return true;
  const bool same = WriteOutcome(reached_) == packed_.outcome;
  verdict_ = same ? Verdict::kVerified : Verdict::kOtherOutcome;
  return false;
}

std::string ReplayPlayer::Describe() const {
  const ReplayView& replay_view = playback_.replay_view();
  const auto standing = [](const Player& p) {
    return Numbers(std::llround(p.score), p.ending, p.record.place);
  };
  const auto event = [](const Event& e) { return Numbers(e.kind, e.frame, e.player); };
  return R"({"seed":")" + std::to_string(replay_view.start->seed) + R"(","frames":)" +
         Numbers(replay_view.first_frame(), checked_, replay_view.last_frame) + R"(,"verdict":)" +
         std::to_string(static_cast<int>(verdict_)) + R"(,"players":)" +
         List(std::span(reached_.players).first(replay_view.players()), standing) +
         R"(,"events":)" + List(events_, event) + "}";
}

render::Scene ReplayPlayer::SceneAt(int frame, int player) {
  if (!driven_) {
    const Game& game = playback_.Seek(frame);
    const AllControls pressed = playback_.replay_view().ActionsBefore(game.frame);
    return render::MakeScene(game, player, &pressed);
  }
  AllControls pressed;
  const int players = std::min<int>(driven_->PlayerCount(), std::ssize(pressed_));
  std::copy(pressed_.end() - players, pressed_.end(), pressed.begin());
  return render::MakeScene(*driven_, driver_, &pressed);
}

bool ReplayPlayer::TakeOver(int frame, int player) {
  const Game& game = playback_.Seek(frame);
  if (!game.players[player].Running()) return false;
  driven_ = game;
  driver_ = player;
  pressed_.clear();
  for (int at = playback_.replay_view().first_frame() + 1; at <= game.frame; ++at) {
    const AllControls recorded = playback_.replay_view().ActionsBefore(at);
    pressed_.insert(pressed_.end(), recorded.begin(), recorded.begin() + game.PlayerCount());
  }
  return true;
}

void ReplayPlayer::Start(uint64_t seed) {
  PackedReplay::Label& label = packed_.label;
  StartGame(label.start, Recipe{label.start.settings, label.highest}.For(seed), seed);
  driven_ = label.start;
}

bool ReplayPlayer::Drive(Controls controls) {
  if (!driven_ || !driven_->players[driver_].Running()) return false;
  AllControls all;
  all[driver_] = controls;
  ForEach(driven_->PresentPlayers() & ~(1U << driver_), [&](int p) {
    std::array<float, obs::kSize> seen;
    reference::Observe(*driven_, p, seen.data());
    all[p] = DiscreteControls(ScriptedAction(seen.data(), /*frame_skip=*/1));
  });
  pressed_.insert(pressed_.end(), all.begin(), all.begin() + driven_->PlayerCount());
  reference::PlayFrame(*driven_, all);
  return driven_->players[driver_].Running();
}

PackedReplay ReplayPlayer::Keep() const {
  const Game& game = driven_.value_or(packed_.label.start);
  PackedReplay drive = {
      .label = packed_.label, .outcome = WriteOutcome(game), .opening = packed_.opening};
  PackedReplay::Label& label = drive.label;
  label.frame_skip = 1;
  label.hash_period = HashPeriod(1);
  label.last_frame = game.frame;
  label.continuous = std::ranges::any_of(pressed_, [](Controls controls) {
    return controls.steer % Controls::kFull != 0 || controls.pedal % Controls::kFull != 0;
  });
  for (const Controls controls : pressed_) {
    drive.actions.append(EncodeAction(controls, label.continuous).data(),
                         BytesPerAction(label.continuous));
  }
  const ReplayView replay_view = drive.replay_view();
  Playback again(replay_view);
  for (int step = 0; step < replay_view.steps(); step += replay_view.hash_period) {
    drive.hashes.push_back(HashGame(again.Seek(replay_view.FrameAfter(step))));
  }
  drive.hashes.push_back(HashGame(game));
  drive.file = WriteFile(drive);
  return drive;
}

}  // namespace xworld::page
