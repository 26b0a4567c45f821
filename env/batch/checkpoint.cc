#include "env/batch/checkpoint.h"

#include <algorithm>
#include <climits>
#include <vector>

#include "base/bounded_parse.h"
#include "base/cancel_scope.h"
#include "base/envelope.h"
#include "base/status.h"
#include "env/batch/state.h"
#include "env/checkpoint.pb.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace xworld {
namespace {

constexpr size_t kMaxParsedSlotBytes = 1 << 16;

absl::Status CheckFits(const v1::Checkpoint& saved, int64_t games, const v1::Spec& spec) {
  if (games != spec.num_envs()) {
    return Invalid("it has ", games, " games, but this batch has ", spec.num_envs());
  }
  if (saved.autoreset() != spec.autoreset()) {
    return Invalid("its autoreset mode is ", v1::Autoreset_Name(saved.autoreset()),
                   ", but this batch's is ", v1::Autoreset_Name(spec.autoreset()));
  }
  Config plays;
  plays.set_rules_version(saved.config().rules_version());
  plays.set_frame_skip(saved.config().frame_skip());
  plays.set_action(saved.config().action());
  plays.set_players(Players(saved.config()));
  return CheckKeepsBatchKeys(plays, spec.config());
}

// Parses a payload, but leaves its large fields where they are: together they may be more than a
// message can hold.
absl::Status Split(std::string_view payload, v1::Checkpoint& head,
                   std::vector<std::string_view>& slots, std::vector<std::string_view>& opponents) {
  using Wire = google::protobuf::internal::WireFormatLite;
  std::string others;
  while (!payload.empty()) {
    const std::string_view window = payload.substr(0, INT_MAX - 1);
    google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(window.data()),
                                              static_cast<int>(window.size()));
    const uint32_t tag = in.ReadTag();
    const bool delimited = Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
    int size = 0;
    const bool whole =
        delimited ? in.ReadVarintSizeAsInt(&size) && in.Skip(size) : Wire::SkipField(&in, tag);
    const std::string_view field = window.substr(0, in.CurrentPosition());
    const int number = whole && delimited ? Wire::GetTagFieldNumber(tag) : 0;
    if (number == v1::Checkpoint::kSlotsFieldNumber) {
      slots.push_back(field.substr(field.size() - size));
    } else if (number == v1::Checkpoint::kOpponentsFieldNumber) {
      opponents.push_back(field.substr(field.size() - size));
    } else if (number != v1::Checkpoint::kFrameStacksFieldNumber) {
      others += field.substr(0, kMaxParsedSlotBytes + 1);
    }
    if (!whole || std::max(slots.size(), opponents.size()) > kMaxBatchGames ||
        others.size() > kMaxParsedSlotBytes) {
      return Invalid("the data is corrupt: it is no Checkpoint message");
    }
    payload.remove_prefix(field.size());
  }
  return ParseBounded(others, 1 << 20, head);
}

std::span<double> AsDoubles(std::span<TermTally> tallies) {
  return {reinterpret_cast<double*>(tallies.data()), tallies.size_bytes() / sizeof(double)};
}

absl::Status ReadSlot(std::string_view bytes, const Config& batch, StateConverter& converter,
                      Game& game, Engine::Slot& slot, std::string& agents,
                      std::vector<double>& tallies) {
  v1::Checkpoint::Slot saved;
  XW_RETURN_IF_ERROR(ParseBounded(bytes, bytes.size() + kMaxParsedSlotBytes, saved));
  tallies.assign(saved.tallies().begin(), saved.tallies().end());
  agents.swap(*saved.mutable_agents());
  XW_ASSIGN_OR_RETURN(const Config next, Resolve(saved.next_config(), batch));
  slot = {RecipeOf(next, saved.next_tag()), saved.last_seed(), saved.redraws()};
  return converter.Import(saved.game(), slot.recipe, slot.last_seed, Source::kEngine, game);
}

}  // namespace

absl::StatusOr<std::string> SaveCheckpoint(Engine& engine, Games games, size_t max_bytes,
                                           SavedAgents agents) {
  XW_ASSIGN_OR_RETURN(const Engine::Slots chosen, engine.Select(games));
  const v1::Spec& spec = engine.spec();
  v1::Checkpoint checkpoint;
  *checkpoint.mutable_config() = spec.config();
  checkpoint.set_autoreset(spec.autoreset());
  size_t bytes = 1024;  // For the envelope, the config and the reply around them.
  for (const std::string_view opponent : agents.opponents) {
    checkpoint.add_opponents(opponent);
    bytes += opponent.size() + 8;
  }
  StateConverter converter(spec.config());
  for (const int32_t index : chosen) {
    CancelScope::Check();
    const Engine::Slot& slot = engine.slot(index);
    v1::Checkpoint::Slot saved;
    *saved.mutable_game() = converter.Export(engine.game(index));
    *saved.mutable_next_config() = ConfigOf(slot.recipe, spec.config());
    saved.set_next_tag(slot.recipe.lowest.tag);
    saved.set_last_seed(slot.last_seed);
    saved.set_redraws(slot.redraws);
    const std::span tallies = AsDoubles(engine.tallies(index));
    saved.mutable_tallies()->Add(tallies.begin(), tallies.end());
    if (!agents.slots.empty()) saved.set_agents(std::move(agents.slots[checkpoint.slots_size()]));
    checkpoint.add_slots(saved.SerializeAsString());
    bytes += checkpoint.slots().rbegin()->size() + 8;
    if (bytes > max_bytes) {
      return absl::ResourceExhaustedError(absl::StrCat("the checkpoint would pass the limit of ",
                                                       max_bytes >> 20, " MiB for a reply"));
    }
  }
  return Wrap(kCheckpointFormat, checkpoint.SerializeAsString());
}

absl::Status LoadCheckpoint(std::string_view file, Engine& engine,
                            absl::FunctionRef<absl::Status(const SavedAgents&)> accept) {
  const v1::Spec& spec = engine.spec();
  XW_ASSIGN_OR_RETURN(const std::string_view payload, Unwrap(kCheckpointFormat, file));
  v1::Checkpoint checkpoint;
  std::vector<std::string_view> saved;
  SavedAgents agents;
  XW_RETURN_IF_ERROR(Split(payload, checkpoint, saved, agents.opponents));
  XW_RETURN_IF_ERROR(
      Within("the checkpoint does not fit", CheckFits(checkpoint, std::ssize(saved), spec)));
  std::vector<Game> games(spec.num_envs());
  std::vector<Engine::Slot> slots(spec.num_envs());
  std::vector<std::vector<double>> tallies(spec.num_envs());
  agents.slots.resize(spec.num_envs());
  StateConverter converter(spec.config());
  for (int i = 0; i < spec.num_envs(); ++i) {
    CancelScope::Check();
    XW_RETURN_IF_ERROR(
        Within(absl::StrCat("game ", i), ReadSlot(saved[i], spec.config(), converter, games[i],
                                                  slots[i], agents.slots[i], tallies[i])));
  }
  XW_RETURN_IF_ERROR(accept(agents));
  engine.Restore(games, slots);
  for (int i = 0; i < spec.num_envs(); ++i) {
    const std::span kept = AsDoubles(engine.tallies(i));
    if (kept.size() == tallies[i].size()) std::ranges::copy(tallies[i], kept.begin());
  }
  return absl::OkStatus();
}

}  // namespace xworld
