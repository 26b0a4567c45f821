// Converts between the engine's structs and the messages that users see.

#ifndef XWORLD_ENV_BATCH_STATE_H_
#define XWORLD_ENV_BATCH_STATE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "configs/config.h"
#include "env/rules/game.h"
#include "env/state.pb.h"

namespace xworld {

// `config` has every key.
Recipe RecipeOf(const Config& config, int32_t tag = 0);

// Gives `batch` with the keys that `recipe` holds.
Config ConfigOf(const Recipe& recipe, const Config& batch);

// All of a player that outlasts its car.
struct Standing {
  static Standing Of(const Player& p) { return {p.score, p.contacts, p.ending, p.record}; }

  // Sets the fields that a GameState, an EpisodeRecord and a Player have in common.
  void Export(auto& message) const {
    message.set_score(score);
    message.set_ending(static_cast<v1::Ending>(ending));
    message.set_contacts(contacts);
    if (record.last_contact == Obstacle::kNone) return;
    message.mutable_last_contact()->set_frame(record.last_contact_frame);
    message.mutable_last_contact()->set_kind(
        static_cast<v1::Contact::Kind>(static_cast<int>(record.last_contact) - 1));
  }

  v1::Player ToPlayer() const;

  double score;
  int32_t contacts;
  Ending ending;
  Record record;
};

v1::GameState ExportState(const Game& game, const Config& batch);

// Says who made a state. The engine's own may lie beyond the limits for staging.
enum class Source : uint8_t { kUser, kEngine };

// Checks a state and makes a game of it. `recipe` and `seed` stand in where it has none.
absl::StatusOr<Game> ImportState(const v1::GameState& state, const Config& batch,
                                 const Recipe& recipe, uint64_t seed,
                                 Source source = Source::kUser);

// Exports and imports many games of one batch. It works out a config only when it differs from the
// one before, since that takes longer than all the rest.
class StateConverter {
 public:
  explicit StateConverter(const Config& batch) : batch_(batch) {}

  // The state holds until the next call.
  const v1::GameState& Export(const Game& game);
  absl::Status Import(const v1::GameState& state, const Recipe& recipe, uint64_t seed,
                      Source source, Game& game);

 private:
  absl::Status ImportConfig(const Config& given, const Recipe& recipe);

  const Config& batch_;
  v1::GameState state_;
  std::string exported_from_;  // These two hold the bytes of what the next two were made from.
  std::string imported_from_;
  Config exported_;
  Recipe imported_ = {};
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_STATE_H_
