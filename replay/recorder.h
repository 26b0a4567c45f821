// Records an engine's games as replays, within a fixed amount of memory.

#ifndef XWORLD_REPLAY_RECORDER_H_
#define XWORLD_REPLAY_RECORDER_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "env/batch/engine.h"
#include "env/batch/step_listener.h"
#include "replay/replay.pb.h"
#include "replay/tape_store.h"

namespace xworld {

// Refuses a buffer under 16 KiB or over 16 GiB.
absl::Status CheckRecordingBytes(size_t bytes);

// Room for two of the longest episodes of each of `games`, but from 16 MiB to 1 GiB.
size_t DefaultRecordingBytes(const Config& config, size_t games);

// Says for how many games the largest default buffer has room for two of the longest episodes.
size_t MostRecordedGames(const Config& config);

// A replay ends with its episode, or when its game is reset or set. A game that is under way when
// it is first seen gets a staged start. When the buffer is full, the episode that needs more of it
// is dropped whole.
class Recorder final : private StepListener {
 public:
  // Starts recording `games`. `engine` must outlive this, and have no other recorder.
  static absl::StatusOr<std::unique_ptr<Recorder>> Start(Engine& engine, Games games,
                                                         size_t buffer_bytes);
  ~Recorder() override;

  // Finishes the replays of the episodes that are under way, and records no more.
  void Stop();

  // Takes finished replays out of the buffer, until they pass `max_bytes`.
  v1::Recordings Fetch(size_t max_bytes);

  // It has stopped, and everything has been fetched.
  bool Exhausted() const { return stopped_ && !store_.HasQueued() && dropped_ == 0; }

 private:
  // A tape holds a Header, a Game if that is staged, the actions with a hash after each period, and
  // a Footer.
  struct Header;
  struct Footer;

  struct Track {
    TapeStore::Tape tape;
    int32_t steps = 0;
    int16_t until_hash = 0;
    bool chosen = false;
    bool lost = false;  // The episode under way did not fit.
    // The latest actions. Tracks lie in a row, so writing here is much cheaper than to a tape.
    uint8_t recent_bytes = 0;
    std::array<char, 43> recent;
  };

  Recorder(Engine& engine, size_t buffer_bytes);

  void Played(int32_t slot, const AllControls& controls, bool ended) override;
  void Leaving(int32_t slot) override;
  void Entered(int32_t slot, const Game& game, bool staged) override;

  // Appends the track's recent actions to its tape, and then `bytes`.
  void Write(Track& track, std::string_view bytes);
  v1::Recordings::File MakeFile(std::string_view tape) const;

  Engine& engine_;
  const bool continuous_;
  const int players_;
  const int hash_period_;
  TapeStore store_;
  std::vector<Track> tracks_;
  std::atomic<int64_t> dropped_ = 0;
  bool stopped_ = false;
};

}  // namespace xworld

#endif  // XWORLD_REPLAY_RECORDER_H_
