#include "eval/run/play.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/status.h"
#include "eval/run/starts.h"
#include "replay/format.h"

namespace xworld {

SeedList::SeedList(Engine& engine, const v1::Spec& view, std::vector<uint64_t> seeds,
                   std::unique_ptr<Recorder> recorder)
    : engine_(engine),
      seeds_(std::move(seeds)),
      recorder_(std::move(recorder)),
      playing_(engine.spec().num_envs()),
      idle_(engine.spec().num_envs()),
      seen_(view),
      fresh_(view),
      all_(view),
      joint_policy_(engine) {
  std::iota(idle_.begin(), idle_.end(), 0);
  engine.KeepTallies();
}

absl::Status SeedList::SetStarts(const v1::Starts& starts) {
  XW_RETURN_IF_ERROR(CheckStarts(starts, seeds_.size(), engine_.spec().config()));
  starts_ = starts;
  return absl::OkStatus();
}

absl::Status SeedList::Step(Agent& agent) {
  XW_RETURN_IF_ERROR(Refill());
  news_.started.clear();
  agent.Peek(engine_, busy_, kPlayer);
  XW_RETURN_IF_ERROR(agent.Act(seen_, temperature_, moves_));
  XW_RETURN_IF_ERROR(Play(moves_.actions));
  return Retire();
}

absl::Status SeedList::Step(std::span<Agent* const> seating) {
  XW_RETURN_IF_ERROR(Refill());
  news_.started.clear();
  const int players = seen_.players();
  const auto agent_of = [&](int32_t slot, int p) { return seating[playing_[slot] * players + p]; };
  XW_RETURN_IF_ERROR(joint_policy_.Act(busy_, players, agent_of, temperature_, moves_));
  XW_RETURN_IF_ERROR(Play(moves_.actions));
  return Retire();
}

absl::Status SeedList::Start() {
  // Even a slot that never gets a seed shows the same on every run.
  XW_RETURN_IF_ERROR(engine_.Reset(kAllGames, std::vector<uint64_t>(idle_.size()), all_));
  XW_RETURN_IF_ERROR(Refill());
  ShowAll();
  return absl::OkStatus();
}

absl::Status SeedList::Step(std::string_view actions) {
  const size_t size = RowBytes(engine_.spec().action());
  if (actions.size() != size * all_.rows()) {
    return Invalid("actions: ", all_.rows(), " games need ", size * all_.rows(),
                   " bytes, but there are ", actions.size());
  }
  moves_.actions.clear();
  for (const int32_t slot : busy_) moves_.actions += actions.substr(slot * size, size);
  XW_RETURN_IF_ERROR(Play(moves_.actions));
  for (const int32_t slot : idle_) {
    all_.reward()[slot] = 0;
    if (all_.cost() != nullptr) all_.cost()[slot] = 0;
    if (all_.terms() != nullptr) {
      std::fill_n(all_.terms() + ptrdiff_t{slot} * kTermCount, kTermCount, 0.0f);
    }
    all_.terminated()[slot] = all_.truncated()[slot] = false;
  }
  XW_RETURN_IF_ERROR(Refill());
  ShowAll();
  return Retire();
}

absl::Status SeedList::Play(std::string_view actions) {
  XW_RETURN_IF_ERROR(engine_.Step(busy_, actions, seen_, nullptr));
  news_.steps += seen_.rows();
  return absl::OkStatus();
}

absl::Status SeedList::Refill() {
  const size_t count = std::min(idle_.size(), seeds_.size() - next_);
  if (count == 0) return absl::OkStatus();
  std::ranges::sort(idle_);
  const std::span slots = std::span(idle_).first(count);
  const std::span seeds = std::span(seeds_).subspan(next_, count);
  if (starts_.states().empty()) {
    XW_RETURN_IF_ERROR(engine_.Reset(slots, seeds, fresh_));
  } else {
    std::vector<const v1::GameState*> states(count);
    for (size_t row = 0; row < count; ++row) {
      states[row] = &starts_.states(starts_.of_seeds(static_cast<int>(next_ + row)));
    }
    XW_RETURN_IF_ERROR(StartFrom(engine_, slots, states, seeds));
    XW_RETURN_IF_ERROR(engine_.Observe(slots, fresh_));
  }
  seen_.Resize(static_cast<int>(busy_.size() + count));
  for (int row = 0; row < fresh_.rows(); ++row) {
    seen_.CopyRow(static_cast<int>(busy_.size()), fresh_, row);
    playing_[slots[row]] = next_++;
    busy_.push_back(slots[row]);
    news_.started.push_back(slots[row]);
  }
  idle_.erase(idle_.begin(), idle_.begin() + static_cast<ptrdiff_t>(count));
  return absl::OkStatus();
}

absl::Status SeedList::Retire() {
  std::map<int32_t, std::string> replays;  // By slot.
  if (recorder_ != nullptr) {
    v1::Recordings finished = recorder_->Fetch(SIZE_MAX);
    for (auto& file : *finished.mutable_files()) replays[file.game()].swap(*file.mutable_data());
    if (finished.dropped() > 0) {
      return absl::InternalError(
          "the replays under way do not fit the server's buffer; resume with a lower num_envs");
    }
  }
  for (int row = seen_.rows() - 1; row >= 0; --row) {
    if (!engine_.Over(busy_[row])) continue;
    v1::Episode& episode = news_.ended.emplace_back();
    episode.set_index(static_cast<int32_t>(playing_[busy_[row]]));
    *episode.mutable_record() =
        Outcome::Of(engine_.game(busy_[row])).ToRecord(engine_.tallies(busy_[row]));
    if (recorder_ != nullptr) episode.set_replay(std::move(replays[busy_[row]]));
    idle_.push_back(busy_[row]);
    busy_[row] = busy_.back();
    busy_.pop_back();
    if (row != std::ssize(busy_)) seen_.CopyRow(row, seen_, static_cast<int>(busy_.size()));
  }
  seen_.Resize(static_cast<int>(busy_.size()));
  return absl::OkStatus();
}

void SeedList::ShowAll() {
  for (int row = 0; row < seen_.rows(); ++row) all_.CopyRow(busy_[row], seen_, row);
}

}  // namespace xworld
