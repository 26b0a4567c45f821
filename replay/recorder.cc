#include "replay/recorder.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/envelope.h"
#include "base/status.h"
#include "env/batch/state.h"
#include "env/rules/events.h"
#include "env/rules/hash.h"
#include "replay/format.h"

namespace xworld {
namespace {

template <typename Value>
Value Take(std::string_view& bytes) {
  Value value;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof(value)));
  return value;
}

constexpr size_t kLargestDefaultBytes = 1 << 30;

// Two of a game's longest episodes fit in this many bytes.
size_t RoomForGame(const Config& config) {
  const size_t steps = config.max_frames() / config.frame_skip() + 1;
  return 2 * (steps * Players(config) * BytesPerAction(config.action() == Config::CONTINUOUS) +
              steps / HashPeriod(config.frame_skip()) * sizeof(uint64_t) + sizeof(Game) +
              Players(config) * sizeof(TermTally) + 4 * TapeStore::kBlockBytes);
}

}  // namespace

struct Recorder::Header {
  Settings settings;
  uint64_t seed;
  bool staged;
};

struct Recorder::Footer {
  Outcome outcome;
  uint64_t hash;
  int32_t slot;
  int32_t steps;
  int32_t tallies;  // This many tallies come before the footer.
};

absl::Status CheckRecordingBytes(size_t bytes) {
  return CheckRange("buffer_bytes", bytes, 16 << 10, size_t{16} << 30);
}

size_t DefaultRecordingBytes(const Config& config, size_t games) {
  return std::clamp<size_t>(RoomForGame(config) * games, 16 << 20, kLargestDefaultBytes);
}

size_t MostRecordedGames(const Config& config) {
  return kLargestDefaultBytes / RoomForGame(config);
}

absl::StatusOr<std::unique_ptr<Recorder>> Recorder::Start(Engine& engine, Games games,
                                                          size_t buffer_bytes) {
  XW_RETURN_IF_ERROR(CheckRecordingBytes(buffer_bytes));
  XW_ASSIGN_OR_RETURN(const Engine::Slots slots, engine.Select(games));
  std::unique_ptr<Recorder> recorder(new Recorder(engine, buffer_bytes));
  for (const int32_t slot : slots) {
    recorder->tracks_[slot].chosen = true;
    recorder->Entered(slot, engine.game(slot), /*staged=*/true);
  }
  engine.set_listener(recorder.get());
  return recorder;
}

Recorder::Recorder(Engine& engine, size_t buffer_bytes)
    : engine_(engine),
      continuous_(engine.spec().config().action() == Config::CONTINUOUS),
      players_(Players(engine.spec().config())),
      hash_period_(HashPeriod(engine.spec().config().frame_skip())),
      store_(buffer_bytes),
      tracks_(engine.spec().num_envs()) {}

Recorder::~Recorder() {
  if (!stopped_) engine_.set_listener(nullptr);
}

void Recorder::Stop() {
  if (stopped_) return;
  stopped_ = true;
  engine_.set_listener(nullptr);
  for (int32_t slot = 0; slot < std::ssize(tracks_); ++slot) Leaving(slot);
}

void Recorder::Write(Track& track, std::string_view bytes) {
  const std::string_view recent(track.recent.data(), std::exchange(track.recent_bytes, 0));
  if (track.lost || (store_.Append(track.tape, recent) && store_.Append(track.tape, bytes))) return;
  store_.Erase(track.tape);
  track.lost = true;
}

void Recorder::Entered(int32_t slot, const Game& game, bool staged) {
  Track& track = tracks_[slot];
  if (!track.chosen) return;
  if (staged && game.frame == 0) {  // Its seed may be all that it takes.
    Game fresh;
    StartGame(fresh, game.settings, game.seed);
    staged = HashGame(fresh) != HashGame(game);
  }
  track.until_hash = static_cast<int16_t>(hash_period_);
  Write(track, ObjectBytes(Header{game.settings, game.seed, staged}));
  if (staged) Write(track, ObjectBytes(game));
}

void Recorder::Played(int32_t slot, const AllControls& controls, bool ended) {
  Track& track = tracks_[slot];
  if (!track.chosen) return;
  ++track.steps;
  for (int p = 0; p < players_; ++p) {
    const std::array action = EncodeAction(controls[p], continuous_);
    if (track.recent_bytes + action.size() > track.recent.size()) Write(track, {});
    std::memcpy(&track.recent[track.recent_bytes], action.data(), action.size());
    track.recent_bytes += BytesPerAction(continuous_);
  }
  if (--track.until_hash == 0) {
    track.until_hash = static_cast<int16_t>(hash_period_);
    Write(track, ObjectBytes(HashGame(engine_.game(slot))));
  }
  if (ended) Leaving(slot);
}

void Recorder::Leaving(int32_t slot) {
  Track& track = tracks_[slot];
  if (track.steps > 0) {
    const Game game = engine_.game(slot);
    const std::span tallies = engine_.tallies(slot);
    Write(track, AsBytes(tallies));
    Write(track, ObjectBytes(Footer{Outcome::Of(game), HashGame(game), slot, track.steps,
                                    static_cast<int32_t>(tallies.size())}));
    if (track.lost || !store_.Enqueue(track.tape)) ++dropped_;
  }
  store_.Erase(track.tape);
  track.steps = 0;
  track.lost = false;
}

v1::Recordings::File Recorder::MakeFile(std::string_view tape) const {
  std::string_view end = tape.substr(tape.size() - sizeof(Footer));
  const auto footer = Take<Footer>(end);
  const auto header = Take<Header>(tape);
  const Config& batch = engine_.spec().config();

  v1::Replay replay;
  *replay.mutable_config() = ConfigOf({header.settings}, batch);
  replay.set_tag(header.settings.tag);
  Game start;
  if (header.staged) {
    start = Take<Game>(tape);
    *replay.mutable_state() = ExportState(start, batch);
    replay.mutable_state()->clear_config();
  } else {
    StartGame(start, header.settings, header.seed);
    replay.set_episode_seed(header.seed);
  }
  replay.set_hash_period(hash_period_);
  replay.add_hashes(HashGame(start));
  for (int left = footer.steps; left > 0; left -= hash_period_) {
    const size_t bytes =
        size_t{1} * std::min(left, hash_period_) * players_ * BytesPerAction(continuous_);
    replay.mutable_actions()->append(tape.substr(0, bytes));
    tape.remove_prefix(bytes);
    replay.add_hashes(left >= hash_period_ ? Take<uint64_t>(tape) : footer.hash);
  }
  std::vector<TermTally> tallies(footer.tallies);
  for (TermTally& tally : tallies) tally = Take<TermTally>(tape);
  // Tallies that began on another frame are not this replay's.
  if (!tallies.empty() && tallies[0].start_frame != start.frame) tallies.clear();
  *replay.mutable_outcome() = footer.outcome.ToRecord(tallies);

  v1::Recordings::File file;
  file.set_game(footer.slot);
  file.set_episode_seed(header.seed);
  file.set_data(Wrap(kReplayFormat, replay.SerializeAsString()));
  return file;
}

v1::Recordings Recorder::Fetch(size_t max_bytes) {
  v1::Recordings recordings;
  for (size_t bytes = 0; bytes <= max_bytes && store_.HasQueued();) {
    bytes += (*recordings.add_files() = MakeFile(store_.Dequeue())).data().size();
  }
  // Threads queue a step's tapes in any order.
  auto& files = *recordings.mutable_files();
  std::stable_sort(files.pointer_begin(), files.pointer_end(),
                   [](const auto* a, const auto* b) { return a->game() < b->game(); });
  recordings.set_dropped(dropped_.exchange(0));
  recordings.set_more(store_.HasQueued());
  return recordings;
}

}  // namespace xworld
