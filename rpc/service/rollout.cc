#include "rpc/service/rollout.h"

#include <algorithm>

#include "agents/decide.h"
#include "base/huge_pages.h"
#include "base/status.h"
#include "env/simd/halves.h"
#include "replay/format.h"
#include "rpc/host/memory.h"
#include "rpc/service/answer.h"

namespace xworld {
namespace {

constexpr int kMaxSteps = 1'000'000;
constexpr int64_t kSentBytesPerRecord = 128;

bool IsObservation(std::string_view name) {
  return name == "state" || name == "pixels" || name == "objects" || name == "mask";
}

// Whether the agent can act on the results that the reply is made from.
bool SharesResults(const v1::Spec& spec, const Agent& agent) {
  if (agent.Sees() == Config::OBJECTS || spec.config().observation() == Config::OBJECTS) {
    return false;
  }
  return !spec.all_players() && agent.ObservationVersion() == spec.config().observation_version();
}

v1::Spec WithAllColumns(const v1::Spec& spec, const Agent& agent) {
  const Config::Observation sent = spec.config().observation();
  const bool needs_more = SharesResults(spec, agent) && sent != agent.Sees();
  v1::Spec all = MakeSpec(ReadAs(spec.config(), needs_more ? Config::BOTH : sent), spec.num_envs(),
                          spec.autoreset(), spec.all_players());
  const Timestep asked(spec);
  if (asked.Has(Timestep::Id::terms) || asked.Has(Timestep::Id::cost)) AddTermColumns(all);
  return all;
}

std::string& AddTensor(std::string_view name, Tensors& tensors) {
  v1::Tensor& tensor = *tensors.Add();
  tensor.set_name(name);
  return *tensor.mutable_data();
}

}  // namespace

absl::StatusOr<int64_t> CheckRollout(const v1::RolloutRequest& call, Engine& engine) {
  const v1::Spec& spec = engine.spec();
  XW_RETURN_IF_ERROR(CheckRange("steps", call.steps(), 1, kMaxSteps));
  XW_RETURN_IF_ERROR(CheckRange("temperature", call.temperature(), 0, kMaxTemperature));
  if (!v1::Compression_IsValid(call.compression())) {
    return Invalid("compression ", call.compression(), " is unknown");
  }
  if (spec.autoreset() == v1::DISABLED) {
    return absl::FailedPreconditionError("a rollout needs autoreset, which is disabled");
  }
  // Any step may end its episode, whose record is twice as large if it has totals.
  const int players = Players(spec.config());
  const int64_t record_bytes = (engine.tallies(0).empty() ? 1 : 2) * kSentBytesPerRecord * players;
  const int64_t per_step =
      spec.num_envs() * (BytesOf({.result_rows = 1}, spec) + record_bytes +
                         static_cast<int64_t>(RowBytes(spec.action()) + players * sizeof(float)));
  if (call.steps() + 1 > kMaxReplyBytes / per_step) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the rollout's reply could pass 2 GB; this batch can take at most ",
                     std::max<int64_t>(kMaxReplyBytes / per_step - 1, 0), " steps at once"));
  }
  // A record takes twice as much memory as it does of the reply.
  return (call.steps() + 3) * (per_step + 2 * record_bytes * spec.num_envs());
}

Rollout::Rollout(const v1::RolloutRequest& call, Engine& engine, Agent& agent, ThreadPool& pool,
                 bool compress_pixels, v1::Results& results)
    : call_(call),
      engine_(engine),
      agent_(agent),
      pool_(pool),
      compress_pixels_(compress_pixels),
      results_(results),
      now_(WithAllColumns(engine.spec(), agent)),
      finals_(now_),
      joint_policy_(engine) {}

absl::Status Rollout::Start(Tensors spare) {
  const v1::Spec& spec = engine_.spec();
  Tensors& tensors = *results_.mutable_tensors();
  const auto add = [&](std::string_view name, size_t bytes) {
    std::string old;
    if (tensors.size() < spare.size()) old.swap(*spare[tensors.size()].mutable_data());
    std::string& data = AddTensor(name, tensors);
    if (old.capacity() >= bytes && old.capacity() < bytes + 64) data.swap(old);
    data.resize(std::min(data.size(), bytes));
    // What is played in place may keep its old bytes, which saves filling it with zeros first.
    if (name == "state" && spec.config().observation_dtype() == Config::FLOAT32) {
      states_ = &data;
    } else {
      data.clear();
    }
    data.reserve(bytes);
    AdviseHugePages(data.data(), bytes);
  };
  const size_t rows = size_t{1} * call_.steps() * spec.num_envs();
  for (const v1::TensorSpec& result : spec.results()) {
    const bool compressed = compress_pixels_ && result.name() == "pixels";
    add(result.name(), compressed ? 0 : (rows + spec.num_envs()) * RowBytes(result));
  }
  add("action", rows * RowBytes(spec.action()));
  add("log_prob", rows * now_.players() * sizeof(float));
  PlaceStates();
  XW_RETURN_IF_ERROR(engine_.Observe(kAllGames, now_));
  Append(now_, tensors, /*only_observations=*/true);
  return Decide();
}

void Rollout::PlaceStates() {
  if (states_ == nullptr) return;
  const size_t bytes = now_.RowBytes(Timestep::Id::state) * engine_.spec().num_envs();
  const size_t start = bytes * results_.rollout_steps();
  states_->resize(std::max(states_->size(), start + bytes));
  now_.BorrowColumn(Timestep::Id::state, states_->data() + start);
}

absl::Status Rollout::Decide() {
  XW_ASSIGN_OR_RETURN(const Engine::Slots all, engine_.Select(kAllGames));
  if (!SharesResults(engine_.spec(), agent_)) {
    const auto everywhere = [&](int32_t /*slot*/, int /*player*/) { return &agent_; };
    return joint_policy_.Act(all, now_.players(), everywhere, call_.temperature(), moves_);
  }
  agent_.Peek(engine_, all, kPlayer);
  return agent_.Act(now_, call_.temperature(), moves_);
}

absl::Status Rollout::Step() {
  if (results_.rollout_steps() > 0) XW_RETURN_IF_ERROR(Decide());
  results_.set_rollout_steps(results_.rollout_steps() + 1);
  PlaceStates();
  XW_RETURN_IF_ERROR(engine_.Step(kAllGames, moves_.actions, now_, &finals_, [&](int32_t slot) {
    *results_.mutable_progress()->add_ended() =
        Outcome::Of(engine_.game(slot)).ToRecord(engine_.tallies(slot));
  }));
  Tensors& tensors = *results_.mutable_tensors();
  Append(now_, tensors);
  *tensors[tensors.size() - 2].mutable_data() += moves_.actions;
  *tensors[tensors.size() - 1].mutable_data() += AsBytes(moves_.log_probs);
  if (finals_.rows() > 0) Append(finals_, *results_.mutable_finals());
  return absl::OkStatus();
}

void Rollout::Append(const Timestep& from, Tensors& to, bool only_observations) {
  for (int i = 0; i < engine_.spec().results_size(); ++i) {
    const v1::TensorSpec& result = engine_.spec().results(i);
    if (only_observations && !IsObservation(result.name())) continue;
    std::string& data = i < to.size() ? *to[i].mutable_data() : AddTensor(result.name(), to);
    if (&data == states_) continue;
    const std::string& rows =
        std::ranges::find(from.columns(), result.name(), &Timestep::Column::name)->bytes;
    if (compress_pixels_ && result.name() == "pixels") {
      to[i].set_compression(v1::ZSTD);
      data += Compress(rows, pool_);
    } else if (result.dtype() == "float16") {
      const size_t size = data.size();
      data.resize(size + rows.size() / 2);
      ToHalves({reinterpret_cast<const float*>(rows.data()), rows.size() / sizeof(float)},
               &data[size]);
    } else {
      data += rows;
    }
  }
}

void Rollout::Finish() {
  results_.mutable_progress()->set_steps(int64_t{results_.rollout_steps()} * now_.rows());
  for (v1::Tensor& tensor : *results_.mutable_tensors()) {
    if (call_.compression() != v1::ZSTD || IsObservation(tensor.name())) continue;
    tensor.set_compression(v1::ZSTD);
    *tensor.mutable_data() = Compress(tensor.data(), pool_);
  }
}

}  // namespace xworld
