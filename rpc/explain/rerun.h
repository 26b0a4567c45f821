// Plays the games of a replay again, with an agent in the place of one player.

#ifndef XWORLD_RPC_EXPLAIN_RERUN_H_
#define XWORLD_RPC_EXPLAIN_RERUN_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "replay/format.h"
#include "rpc/host/hosted_agent.h"
#include "rpc/host/hosted_engine.h"

namespace xworld {

class Rerun {
 public:
  // `replay` must verify, and outlive this. The games all stand at its start.
  static absl::StatusOr<Rerun> Create(const Replay& replay, int player, const v1::Agent& agent,
                                      int games, Host& host);

  const Agent& agent() const { return *agent_.agent; }
  bool Remembers() const { return agent_.agent->memories() != nullptr; }
  const Engine& engine() const { return *engine_.engine; }

  // Puts one of the games in each slot.
  void Put(std::span<const Game> games);

  // Shows the agent these games, and returns what it would do in each. With a memory it must be
  // asked before every step. With one slot it can also write the 36 `probabilities`.
  absl::StatusOr<std::vector<Controls>> Ask(Engine::Slots slots, float* probabilities = nullptr);

  // Refuses an agent whose actions a replay like this one cannot hold. Otherwise returns for how
  // many steps each of them lasts.
  absl::StatusOr<int> StepsPerAction() const;

  // Returns what everyone does once the agent has taken over. Each other player keeps to its
  // recorded actions for as long as its car moves as recorded. Otherwise `scripted` drives it.
  AllControls WithOthers(const Game& game, Controls own) const;

  absl::Status Step(Engine::Slots slots, std::span<const AllControls> controls);

 private:
  Rerun(const Replay& replay, int player, HostedEngine engine, HostedAgent agent, int frame_skip);

  using Motion = std::array<float, 2>;  // This is a car's x, and its speed along the road.
  static Motion MotionOf(const Game& game, int player);

  ReplayView replay_;
  int player_;
  HostedEngine engine_;
  HostedAgent agent_;
  int frame_skip_;  // The agent was made for this one.
  Timestep seen_;
  Timestep unused_;
  Moves moves_;
  std::vector<Motion> recorded_;  // A race has one for each step and player.
};

// Refuses a file that is no replay, or does not verify.
absl::StatusOr<Replay> ParseVerified(std::string_view file);

struct Preferences {
  v1::Config view;  // This says what the agent observes.
  bool sees_true_state;
  std::vector<float> probabilities;  // Each step has 36, which are 0 once the player is out.
};

absl::StatusOr<Preferences> PreferencesOf(const v1::Agent& agent, const Replay& replay, int player,
                                          Host& host);

// Returns the file of a replay in which the agent drives from `step` on, until the episode ends or
// has passed `last_frame`.
absl::StatusOr<std::string> TakeOver(const v1::Agent& agent, const Replay& replay, int player,
                                     int step, Host& host, int last_frame = kMaxFramesLimit);

}  // namespace xworld

#endif  // XWORLD_RPC_EXPLAIN_RERUN_H_
