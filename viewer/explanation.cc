#include "viewer/explanation.h"

#include <array>
#include <cmath>
#include <optional>

#include "base/status.h"
#include "base/utf8.h"
#include "rpc/explain/last_chance.h"
#include "rpc/explain/rerun.h"
#include "viewer/html.h"
#include "viewer/page/sight.h"

namespace xworld::viewer {
namespace {

constexpr int kMaxSteps = 1'000'000;

page::Senses SensesOf(const Preferences& preferences) {
  if (preferences.sees_true_state) return page::Senses::kTrueState;
  if (preferences.view.observation() == Config::OBJECTS) return page::Senses::kObjects;
  if (preferences.view.observation() != Config::STATE) return page::Senses::kPixels;
  return preferences.view.observation_version() == 0 ? page::Senses::kState0
                                                     : page::Senses::kState1;
}

// Sums the probabilities of a step's actions for each control.
void AppendByControl(const float* probabilities, std::string& bytes) {
  std::array<float, 6> sums = {};
  for (int32_t action = 0; action < kDiscreteActions; ++action) {
    const auto [steer, pedal, jump, boost] = DiscreteControls(action);
    const std::array pressed = {steer < 0, steer > 0, pedal > 0, pedal < 0, jump, boost};
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += pressed[i] ? probabilities[action] : 0;
  }
  for (const float sum : sums) bytes += static_cast<char>(std::lround(255 * std::min(sum, 1.0f)));
}

char DiscreteActionAt(const Replay& replay, int step, int player) {
  Controls controls = replay.replay_view().Action(step, player);
  controls.steer = static_cast<int8_t>(std::lround(controls.Steer()));
  controls.pedal = static_cast<int8_t>(std::lround(controls.Pedal()));
  return EncodeAction(controls, /*continuous=*/false)[0];
}

}  // namespace

absl::Status AddExplanation(std::string_view name, const v1::Agent& agent, const Replay& replay,
                            Host& host, page::Showing::Replay& shown) {
  XW_RETURN_IF_ERROR(
      CheckRange("the number of steps to explain", replay.replay_view().steps(), 1, kMaxSteps));
  XW_ASSIGN_OR_RETURN(const Preferences preferences,
                      PreferencesOf(agent, replay, shown.player(), host));
  page::Showing::Explanation& explanation = *shown.mutable_explanation();
  explanation.set_agent(AsUtf8(name));
  explanation.set_senses(static_cast<int>(SensesOf(preferences)));
  explanation.set_max_objects(preferences.view.max_objects());
  explanation.set_frame_skip(replay.config().frame_skip());
  std::string& bytes = *explanation.mutable_preferences();
  for (int step = 0; step < replay.replay_view().steps(); ++step) {
    AppendByControl(&preferences.probabilities[size_t{kDiscreteActions} * step], bytes);
    bytes += DiscreteActionAt(replay, step, shown.player());
  }
  return absl::OkStatus();
}

absl::Status AddCrash(const Replay& replay, Host& host, page::Showing::Replay& shown) {
  if (!Crashes(replay, shown.player())) return absl::OkStatus();
  XW_ASSIGN_OR_RETURN(const std::optional<int> step, LastChance(replay, shown.player(), host));
  page::Showing::Crash& crash = *shown.mutable_crash();
  if (!step) return absl::OkStatus();
  XW_ASSIGN_OR_RETURN(const std::string file, Rescue(replay, shown.player(), *step, host));
  XW_ASSIGN_OR_RETURN(const Replay rescue, Replay::Parse(file));
  crash.set_last_chance_frame(replay.replay_view().FrameAfter(*step));
  crash.set_first_action(DiscreteActionAt(rescue, *step, shown.player()));
  crash.set_packed_rescue(PackForPage(rescue, file));
  return absl::OkStatus();
}

}  // namespace xworld::viewer
