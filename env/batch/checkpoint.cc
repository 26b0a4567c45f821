#include "env/batch/checkpoint.h"

#include <vector>

#include "base/bounded_parse.h"
#include "base/envelope.h"
#include "base/status.h"
#include "env/batch/state.h"
#include "env/checkpoint.pb.h"

namespace xworld {
namespace {

constexpr size_t kMaxParsedSlotBytes = 1 << 16;

absl::Status CheckFits(const v1::Checkpoint& saved, const v1::Spec& spec) {
  if (saved.slots_size() != spec.num_envs()) {
    return Invalid("it has ", saved.slots_size(), " games, but this batch has ", spec.num_envs());
  }
  if (saved.autoreset() != spec.autoreset()) {
    return Invalid("its autoreset mode is ", v1::Autoreset_Name(saved.autoreset()),
                   ", but this batch's is ", v1::Autoreset_Name(spec.autoreset()));
  }
  Config plays;
  plays.set_rules_version(saved.config().rules_version());
  plays.set_frame_skip(saved.config().frame_skip());
  plays.set_action(saved.config().action());
  return CheckKeepsBatchKeys(plays, spec.config());
}

absl::Status ReadSlot(std::string_view bytes, const Config& batch, Game& game, Engine::Slot& slot) {
  v1::Checkpoint::Slot saved;
  XW_RETURN_IF_ERROR(ParseBounded(bytes, kMaxParsedSlotBytes, saved));
  XW_ASSIGN_OR_RETURN(const Config next, Resolve(saved.next_config(), batch));
  slot = {SettingsOf(next, saved.next_tag()), saved.last_seed(), saved.redraws()};
  XW_ASSIGN_OR_RETURN(game, ImportState(saved.game(), batch, slot.next_settings, slot.last_seed));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> SaveCheckpoint(const Engine& engine, size_t max_bytes) {
  const v1::Spec& spec = engine.spec();
  v1::Checkpoint checkpoint;
  *checkpoint.mutable_config() = spec.config();
  checkpoint.set_autoreset(spec.autoreset());
  size_t bytes = 1024;  // For the envelope, the config and the request around them.
  for (int32_t index = 0; index < spec.num_envs(); ++index) {
    const Engine::Slot& slot = engine.slot(index);
    v1::Checkpoint::Slot saved;
    *saved.mutable_game() = ExportState(engine.game(index), spec.config());
    *saved.mutable_next_config() = ConfigOf(slot.next_settings, spec.config());
    saved.set_next_tag(slot.next_settings.tag);
    saved.set_last_seed(slot.last_seed);
    saved.set_redraws(slot.redraws);
    checkpoint.add_slots(saved.SerializeAsString());
    bytes += checkpoint.slots(index).size() + 4;
    if (bytes > max_bytes) {
      return absl::ResourceExhaustedError(absl::StrCat("the checkpoint would pass the limit of ",
                                                       max_bytes >> 20, " MiB for a request"));
    }
  }
  return Wrap(kCheckpointFormat, checkpoint.SerializeAsString());
}

absl::Status LoadCheckpoint(std::string_view file, Engine& engine) {
  const v1::Spec& spec = engine.spec();
  XW_ASSIGN_OR_RETURN(const std::string_view payload, Unwrap(kCheckpointFormat, file));
  v1::Checkpoint checkpoint;
  XW_RETURN_IF_ERROR(ParseBounded(payload, 2 * payload.size() + (1 << 20), checkpoint));
  XW_RETURN_IF_ERROR(Within("the checkpoint does not fit", CheckFits(checkpoint, spec)));
  std::vector<Game> games(spec.num_envs());
  std::vector<Engine::Slot> slots(spec.num_envs());
  for (int i = 0; i < spec.num_envs(); ++i) {
    XW_RETURN_IF_ERROR(Within(absl::StrCat("game ", i),
                              ReadSlot(checkpoint.slots(i), spec.config(), games[i], slots[i])));
  }
  engine.Restore(games, slots);
  return absl::OkStatus();
}

}  // namespace xworld
