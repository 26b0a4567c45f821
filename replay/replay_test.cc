#include <array>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "base/envelope.h"
#include "base/status_testing.h"
#include "env/rules/hash.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "replay/playback.h"
#include "replay/recorder.h"
#include "replay/verify.h"

namespace xworld {
namespace {

using testing::HasSubstr;

// A batch that is being recorded.
struct RecordedBatch {
  explicit RecordedBatch(int games, const Config& config = {}, v1::Autoreset mode = v1::NEXT_STEP,
                         size_t buffer = 16 << 20)
      : engine(*Engine::Create({.config = config, .num_envs = games, .autoreset = mode}, pool)),
        results(engine->spec()) {
    std::vector<uint64_t> seeds(games);
    std::iota(seeds.begin(), seeds.end(), 0);
    EXPECT_THAT(engine->Reset(kAllGames, seeds, results), IsOk());
    recorder = *Recorder::Start(*engine, kAllGames, buffer);
  }

  // Returns how many episodes ended. Without an `action`, they are random.
  int Play(int steps, std::optional<int32_t> action = std::nullopt) {
    const bool continuous = engine->spec().config().action() == Config::CONTINUOUS;
    std::vector<int32_t> discrete(results.rows());
    std::vector<float> analogue(4 * discrete.size());
    int ended = 0;
    for (int step = 0; step < steps; ++step) {
      for (int32_t& each : discrete) each = action.value_or(Mix(++draws) % kDiscreteActions);
      for (float& each : analogue) each = static_cast<float>(Mix(++draws) % 2400) / 1000 - 1.1f;
      EXPECT_THAT(engine->Step(kAllGames, continuous ? AsBytes(analogue) : AsBytes(discrete),
                               results, nullptr),
                  IsOk());
      ended += results.CountEnded();
    }
    return ended;
  }

  v1::Recordings Finish() const {
    recorder->Stop();
    return recorder->Fetch(SIZE_MAX);
  }

  ThreadPool pool{2};
  uint64_t draws = 0;
  std::unique_ptr<Engine> engine;
  std::unique_ptr<Recorder> recorder;
  Timestep results;
};

v1::Verdict VerdictOn(std::string_view file) {
  return Verify(Replay::Parse(file), /*with_timeline=*/true);
}

// Five minutes of standing on an empty road.
std::string FiveMinutes() {
  RecordedBatch batch(1, *Preset("practice"));
  EXPECT_EQ(batch.Play(4500, DiscreteAction(0, 0)), 1);
  return batch.Finish().files(0).data();
}

TEST(RecorderTest, EveryEpisodeVerifiesInEachModeAndActionSpace) {
  for (const v1::Autoreset mode : {v1::NEXT_STEP, v1::SAME_STEP}) {
    for (const Config::Action action : {Config::DISCRETE, Config::CONTINUOUS}) {
      Config config;
      config.set_action(action);
      config.set_frame_skip(7);
      config.set_max_frames(400);
      RecordedBatch batch(300, config, mode);
      const int ended = batch.Play(60);
      const v1::Recordings recordings = batch.recorder->Fetch(SIZE_MAX);
      ASSERT_EQ(recordings.files_size(), ended);
      ASSERT_GE(ended, 300);
      for (const v1::Recordings::File& file : recordings.files()) {
        const v1::Verdict verdict = VerdictOn(file.data());
        ASSERT_TRUE(verdict.verified()) << verdict.problem();
        EXPECT_FALSE(verdict.staged());
        EXPECT_EQ(verdict.timeline().rbegin()->kind(), v1::Event::END);
      }
    }
  }
}

TEST(RecorderTest, SettingOrForkingAGameEndsItsReplayAndStagesTheNext) {
  RecordedBatch batch(3);
  batch.Play(10);
  const v1::GameState state = batch.engine->GetState(kAllGames)->front();
  ASSERT_THAT(batch.engine->SetState(std::array{1}, std::array{&state}), IsOk());
  ASSERT_THAT(batch.engine->Fork(0, std::array{2}, /*redraw=*/true), IsOk());
  batch.Play(5);
  std::vector<std::array<int, 4>> found;
  const v1::Recordings recordings = batch.Finish();
  for (const v1::Recordings::File& file : recordings.files()) {
    const v1::Verdict verdict = VerdictOn(file.data());
    EXPECT_TRUE(verdict.verified()) << verdict.problem();
    found.push_back({file.game(), verdict.staged(), verdict.first_frame(), verdict.steps()});
  }
  EXPECT_EQ(found, (std::vector<std::array<int, 4>>{
                       {0, 0, 0, 15}, {1, 0, 0, 10}, {1, 1, 40, 5}, {2, 0, 0, 10}, {2, 1, 40, 5}}));
}

TEST(RecorderTest, AFullBufferDropsWholeEpisodesAndCountsThem) {
  RecordedBatch batch(100, {}, v1::NEXT_STEP, 16 << 10);
  int ended = 0;
  int64_t saved = 0;
  int64_t dropped = 0;
  for (int round = 0; round < 20; ++round) {
    ended += batch.Play(20);
    const v1::Recordings recordings = batch.recorder->Fetch(SIZE_MAX);
    for (const auto& file : recordings.files()) EXPECT_TRUE(VerdictOn(file.data()).verified());
    saved += recordings.files_size();
    dropped += recordings.dropped();
  }
  EXPECT_GT(saved, 0);
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(saved + dropped, ended);
}

TEST(ReplayTest, FiveMinutesTakeUnder8Kilobytes) { EXPECT_LT(FiveMinutes().size(), 8000); }

TEST(ReplayTest, AChangedActionIsPlacedInItsInterval) {
  v1::Replay changed = Replay::Parse(FiveMinutes())->message();
  (*changed.mutable_actions())[1000] = DiscreteAction(0, 1);
  const v1::Verdict verdict = VerdictOn(Wrap(kReplayFormat, changed.SerializeAsString()));
  EXPECT_FALSE(verdict.verified());
  EXPECT_EQ(verdict.problem(), "it diverges between steps 975 and 1050 (frames 3900 to 4200)");
}

TEST(ReplayTest, AChangedSeedOrOutcomeIsFoundOut) {
  const v1::Replay recorded = Replay::Parse(FiveMinutes())->message();
  v1::Replay changed = recorded;
  changed.set_episode_seed(1);
  EXPECT_THAT(VerdictOn(Wrap(kReplayFormat, changed.SerializeAsString())).problem(),
              HasSubstr("at its start"));
  changed = recorded;
  changed.mutable_outcome()->set_score(1e6);
  EXPECT_THAT(VerdictOn(Wrap(kReplayFormat, changed.SerializeAsString())).problem(),
              HasSubstr("outcome"));
}

TEST(ReplayTest, DamagedForeignAndNewerFilesAreRefusedWithTheCause) {
  const std::string file = FiveMinutes();
  const std::string payload(*Unwrap(kReplayFormat, file));
  std::string flipped = file;
  flipped[100] ^= 1;
  EXPECT_THAT(Replay::Parse(file.substr(0, 200)), Refused("truncated"));
  EXPECT_THAT(Replay::Parse(flipped), Refused("corrupt"));
  EXPECT_THAT(Replay::Parse("GIF89a"), Refused("not an XWorld replay"));
  EXPECT_THAT(Replay::Parse(Wrap({"weights", "weights", 0}, payload)), Refused("'weights' file"));
  EXPECT_THAT(Replay::Parse(Wrap({"replay", "replay", 1}, payload)), Refused("upgrade XWorld"));
  v1::Replay newer = Replay::Parse(file)->message();
  newer.mutable_config()->set_rules_version(1);
  EXPECT_THAT(Replay::Parse(Wrap(kReplayFormat, newer.SerializeAsString())),
              Refused("rules_version"));
}

TEST(TimelineTest, AJumpIsOnTheFrameWhereItTakesHold) {
  for (const int delay : {0, 3}) {
    Config config;
    config.mutable_physics()->add_action_delay(delay);
    RecordedBatch batch(1, config);
    batch.Play(1, DiscreteAction(0, 0, /*jump=*/true));
    batch.Play(3, DiscreteAction(0, 0));
    const v1::Verdict verdict = VerdictOn(batch.Finish().files(0).data());
    ASSERT_EQ(verdict.timeline_size(), 1);
    EXPECT_EQ(verdict.timeline(0).kind(), v1::Event::JUMP);
    EXPECT_EQ(verdict.timeline(0).frame(), 1 + delay);
  }
}

TEST(PlaybackTest, SeekingInAnyOrderGivesTheSameGames) {
  Config config;
  config.set_rivals(0);
  RecordedBatch batch(1, config);
  batch.Play(1000, DiscreteAction(0, 0));
  const Replay replay = *Replay::Parse(batch.Finish().files(0).data());
  Playback forward(replay.replay_view());
  std::vector<uint64_t> hashes;
  for (int frame = 0; frame <= 4000; ++frame) hashes.push_back(HashGame(forward.Seek(frame)));
  EXPECT_EQ(hashes.back(), HashGame(batch.engine->game(0)));
  Playback leaping(replay.replay_view());
  for (const int frame : {3001, 2, 1200, 1199, 4000, 0, 2403, 2402}) {
    EXPECT_EQ(HashGame(leaping.Seek(frame)), hashes[frame]) << frame;
  }
}

}  // namespace
}  // namespace xworld
