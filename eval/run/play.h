// Plays a fixed list of seeds to the end. Taking the first episodes to finish instead would favour
// short ones.

#ifndef XWORLD_EVAL_RUN_PLAY_H_
#define XWORLD_EVAL_RUN_PLAY_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "agents/agent.h"
#include "agents/joint_policy.h"
#include "env/batch/engine.h"
#include "replay/recorder.h"
#include "replay/replay.pb.h"

namespace xworld {

class SeedList {
 public:
  // What has happened since it was last cleared.
  struct News {
    std::vector<v1::Episode> ended;
    std::vector<int32_t> started;  // The slots that a policy has yet to act in.
    int64_t steps = 0;
  };

  // `engine` must outlive this, and not be in SAME_STEP mode. `view` is what its player is shown.
  // With a `recorder` of all its games, each episode comes with its replay.
  SeedList(Engine& engine, const v1::Spec& view, std::vector<uint64_t> seeds,
           std::unique_ptr<Recorder> recorder = nullptr);

  // Both come before the first step. Each episode then starts from its state, if there are any.
  absl::Status SetStarts(const v1::Starts& starts);
  void set_temperature(float temperature) { temperature_ = temperature; }

  bool Done() const { return busy_.empty() && next_ == seeds_.size(); }
  News& news() { return news_; }

  // An agent plays a step, and each slot whose episode ends takes the next seed at once.
  absl::Status Step(Agent& agent);

  // Several agents play a step of their races. `seating` has one for each player of each seed.
  absl::Status Step(std::span<Agent* const> seating);

  // A policy plays with these three instead, and has a row for every slot. A slot whose episode has
  // ended ignores its next action and takes the next seed. If there is none, it keeps its last
  // results, without their reward and flags.
  absl::Status Start();
  absl::Status Step(std::string_view actions);
  const Timestep& results() const { return all_; }

 private:
  // Plays one step of the busy slots.
  absl::Status Play(std::string_view actions);
  // Idle slots take the next seeds, the lowest slot first.
  absl::Status Refill();
  // Slots whose episode has ended become idle.
  absl::Status Retire();
  void ShowAll();

  Engine& engine_;
  const std::vector<uint64_t> seeds_;
  const std::unique_ptr<Recorder> recorder_;
  v1::Starts starts_;
  float temperature_ = 0;
  size_t next_ = 0;
  std::vector<size_t> playing_;  // By slot, the index of its seed.
  std::vector<int32_t> idle_;
  std::vector<int32_t> busy_;
  Timestep seen_;  // A row for each of `busy_`.
  Timestep fresh_;
  Timestep all_;
  JointPolicy joint_policy_;
  Moves moves_;
  News news_;
};

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_PLAY_H_
