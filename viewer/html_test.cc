// The page's own code, compiled for this machine, against the engine and Protobuf.

#include "viewer/html.h"

#include <array>
#include <string>
#include <vector>

#include "base/status_testing.h"
#include "configs/loader.h"
#include "env/rules/hash.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "replay/recorder.h"
#include "replay/verify.h"
#include "viewer/page/replay_player.h"

namespace xworld::viewer {
namespace {

using page::PackedReplay;
using page::ReplayPlayer;
using testing::HasSubstr;

constexpr char kVerified[] = R"("verdict":1)";

// Records random play. The replays of a recording that begins `late` are staged.
std::vector<std::string> Replays(const std::vector<std::string>& settings, bool late = false) {
  constexpr int kGames = 4;
  Config config = *Preset("varied");
  for (const std::string& setting : settings) EXPECT_THAT(ApplySetting(setting, config), IsOk());
  ThreadPool pool(1);
  const auto engine = *Engine::Create(
      {.config = config, .num_envs = kGames, .all_players = Players(config) > 1}, pool);
  Timestep results(engine->spec());
  EXPECT_THAT(engine->Reset(kAllGames, std::array<uint64_t, kGames>{0, 1, 2, ~0ULL}, results),
              IsOk());
  std::unique_ptr<Recorder> recorder;
  std::vector<int32_t> discrete(kGames * Players(config));
  std::vector<float> analogue(4 * discrete.size());
  for (uint64_t step = 0, draws = 0; step < 400; ++step) {
    if (step == (late ? 5 : 0)) recorder = *Recorder::Start(*engine, kAllGames, 1 << 20);
    for (int32_t& each : discrete) each = static_cast<int32_t>(Mix(++draws) % kDiscreteActions);
    for (float& each : analogue) each = static_cast<float>(Mix(++draws) % 2000) / 1000 - 1;
    const bool continuous = config.action() == Config::CONTINUOUS;
    EXPECT_THAT(engine->Step(kAllGames, continuous ? AsBytes(analogue) : AsBytes(discrete), results,
                             nullptr),
                IsOk());
  }
  recorder->Stop();
  const v1::Recordings recordings = recorder->Fetch(SIZE_MAX);
  std::vector<std::string> files;
  for (const auto& file : recordings.files()) files.push_back(file.data());
  return files;
}

PackedReplay PackedReplayOf(const std::string& file) {
  page::Showing showing;
  EXPECT_THAT(AddReplay("title", file, 0, showing), IsOk());
  return PackedReplay::Unpack(showing.replays(0).packed());
}

std::string Checked(PackedReplay packed) {
  ReplayPlayer replay_player(std::move(packed));
  while (replay_player.Check()) {
  }
  return replay_player.Describe();
}

// Returns the replay of the drive, which both sides must verify.
Replay DriveOn(ReplayPlayer& replay_player, Controls controls) {
  for (int frame = 0; frame < 700 && replay_player.Drive(controls);) ++frame;
  const PackedReplay drive = PackedReplay::Unpack(replay_player.Keep().Pack());
  EXPECT_THAT(Checked(drive), HasSubstr(kVerified));
  EXPECT_EQ(Verify(Replay::Parse(drive.file)).problem(), "");
  return *Replay::Parse(drive.file);
}

TEST(ReplayPlayerTest, AnyReplayVerifiesAndCanBeDrivenOnFromItsMiddle) {
  for (const auto& files :
       {Replays({}), Replays({"action=continuous", "frame_skip=7"}),
        Replays({"players=3", "cost.near=1"}), Replays({"players=8"}, /*late=*/true)}) {
    ASSERT_GE(files.size(), 4);
    for (const std::string& file : files) {
      EXPECT_THAT(Checked(PackedReplayOf(file)), HasSubstr(kVerified));
      const Replay original = *Replay::Parse(file);
      const int middle = (original.first_frame() + original.last_frame()) / 2;
      const Game there = Playback(original.replay_view()).Seek(middle);
      const int driver = original.players() - 1;
      ReplayPlayer replay_player(PackedReplayOf(file));
      EXPECT_EQ(replay_player.file(), file);
      ASSERT_EQ(replay_player.TakeOver(middle, driver), there.players[driver].Running());
      if (!there.players[driver].Running()) continue;
      const Replay drive = DriveOn(replay_player, {.steer = 127, .pedal = 127});
      EXPECT_EQ(HashGame(Playback(drive.replay_view()).Seek(middle)), HashGame(there));
      EXPECT_EQ(drive.replay_view().ActionsBefore(middle + 1)[driver].steer, 127);
    }
  }
}

TEST(ReplayPlayerTest, ANewGameIsThePresetsAndOnlyAStickMakesItContinuous) {
  page::Showing showing;
  AddPresets(showing);
  ASSERT_EQ(showing.presets_size(), AllPresets().size());
  for (const page::Showing::Preset& preset : showing.presets()) {
    for (const int8_t pedal : {127, 90}) {
      ReplayPlayer replay_player(PackedReplay::Unpack(preset.packed()));
      replay_player.Start(pedal == 90 ? 0 : 12);
      const Replay drive = DriveOn(replay_player, {.pedal = pedal});
      const Config config = *Resolve(*Preset(preset.name()));
      EXPECT_EQ(drive.start().physics(), RecipeOf(config).For(drive.start().seed).physics);
      EXPECT_EQ(drive.config().meteor_interval(), config.meteor_interval());
      EXPECT_EQ(drive.config().action(), pedal == 90 ? Config::CONTINUOUS : Config::DISCRETE);
    }
  }
}

TEST(ReplayPlayerTest, AnAlteredReplayIsNotVerified) {
  const PackedReplay honest = PackedReplayOf(Replays({})[0]);
  PackedReplay altered = honest;
  altered.actions.assign(altered.actions.size(), 0);
  EXPECT_THAT(Checked(altered), HasSubstr(R"("verdict":2)"));
  altered = honest;
  altered.outcome.back() ^= 1;
  EXPECT_THAT(Checked(altered), HasSubstr(R"("verdict":3)"));
}

TEST(PlayerPageTest, ATitleCannotEndItsScript) {
  page::Showing showing;
  ASSERT_THAT(AddReplay("</script><!--\xFF", Replays({})[0], 0, showing), IsOk());
  const std::string page = PlayerPage(R"(["SHOWING"])", showing);
  EXPECT_THAT(page, HasSubstr("script"));
  EXPECT_THAT(page, testing::Not(HasSubstr("<")));
}

}  // namespace
}  // namespace xworld::viewer
