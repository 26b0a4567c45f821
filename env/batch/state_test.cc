#include "env/batch/state.h"

#include <array>
#include <cmath>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_format.h"
#include "base/status_testing.h"
#include "env/rules/events.h"
#include "env/rules/hash.h"
#include "env/rules/random.h"
#include "env/rules/reference.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

namespace pb = google::protobuf;

absl::StatusOr<Game> Import(const v1::GameState& state) {
  return ImportState(state, DefaultConfig(), RecipeOf(DefaultConfig(), 5), 77);
}

v1::GameState Parse(const std::string& text) {
  v1::GameState state;
  CHECK(pb::TextFormat::ParseFromString(text, &state));
  return state;
}

absl::StatusOr<Game> Import(const std::string& text) { return Import(Parse(text)); }

TEST(StateTest, EveryFrameOfPlaySurvivesARoundTripThroughBytes) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    Game game;
    StartGame(game, RecipeOf(DefaultConfig()).For(seed), seed);
    Game copy = game;
    while (!game.Ended()) {
      reference::PlayFrame(game, {DiscreteControls(25)});
      reference::PlayFrame(copy, {DiscreteControls(25)});
      v1::GameState state;
      ASSERT_TRUE(state.ParseFromString(ExportState(copy, DefaultConfig()).SerializeAsString()));
      const absl::StatusOr<Game> restored = Import(state);
      ASSERT_THAT(restored, IsOk());
      copy = *restored;
      ASSERT_EQ(HashGame(copy), HashGame(game)) << seed << " frame " << game.frame;
    }
  }
}

TEST(StateTest, PhysicsAndPendingControlsAreKeptAndHashed) {
  const std::string start = "frame: 4 config { physics { action_delay: 3 ";
  std::set<uint64_t> hashes;
  const std::vector<std::string> ends = {"} } cars {}",
                                         "gravity: 2 } } cars {}",
                                         "power: 2 } } cars {}",
                                         "grip: 2 } } cars {}",
                                         "road_width: 2 } } cars {}",
                                         "wind: [0.01, 0.02] } } cars {}",
                                         "} } cars { pending { steer: -127 } }",
                                         "} } cars { pending { pedal: 1 } }",
                                         "} } cars { pending { jump: true } }",
                                         "} } cars { pending { boost: true } }",
                                         "} } cars { pending {} pending { boost: true } }"};
  for (const std::string& end : ends) {
    const Game game = *Import(start + end);
    hashes.insert(HashGame(game));
    EXPECT_EQ(HashGame(*Import(ExportState(game, DefaultConfig()))), HashGame(game)) << end;
  }
  EXPECT_EQ(hashes.size(), ends.size());
  EXPECT_THAT(Import("cars { pending {} }"),
              Refused("pending: it has 1 frames, but the action delay is 0"));
  EXPECT_THAT(Import(start + "} } cars { pending { steer: 128 } }"),
              Refused("steer must be between"));
  EXPECT_THAT(Import(start + "} } cars {} cars { pending {} }"), Refused("rivals have no delay"));
}

// Calls `check` once for each scalar field below `message`, with that field changed a little.
void ChangeEachField(pb::Message& message, const std::function<void(const std::string&)>& check) {
  const pb::Reflection& r = *message.GetReflection();
  const std::string original = message.SerializeAsString();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const pb::FieldDescriptor* f = message.GetDescriptor()->field(i);
    if (f->name() == "camera" || f->name() == "observation_dtype") continue;  // The batch's.
    if (f->name() == "physics" || f->name() == "pending" || f->name() == "players") {
      continue;  // They have a test of their own.
    }
    switch (f->cpp_type()) {
      case pb::FieldDescriptor::CPPTYPE_MESSAGE:
        ChangeEachField(f->is_repeated() ? *r.MutableRepeatedMessage(&message, f, 0)
                                         : *r.MutableMessage(&message, f),
                        check);
        continue;
      case pb::FieldDescriptor::CPPTYPE_INT32:
        r.SetInt32(&message, f, r.GetInt32(message, f) + 1);
        break;
      case pb::FieldDescriptor::CPPTYPE_UINT64:
        r.SetUInt64(&message, f, r.GetUInt64(message, f) + 1);
        break;
      case pb::FieldDescriptor::CPPTYPE_FLOAT:
        r.SetFloat(&message, f, r.GetFloat(message, f) + 0.125f);
        break;
      case pb::FieldDescriptor::CPPTYPE_DOUBLE:
        r.SetDouble(&message, f, r.GetDouble(message, f) + 16);
        break;
      case pb::FieldDescriptor::CPPTYPE_BOOL:
        r.SetBool(&message, f, !r.GetBool(message, f));
        break;
      default:
        r.SetEnumValue(&message, f, r.GetEnumValue(message, f) + 1);
    }
    check(std::string(f->name()));
    ASSERT_TRUE(message.ParseFromString(original));
  }
}

// Notices a field that was added to the proto and forgotten in the import, the export or the hash.
TEST(StateTest, EveryFieldIsKeptAndHashed) {
  const Game game = *Import(R"(frame: 9 score: 50 cars {} meteors {} last_contact { frame: 3 }
                               slabs { index: 2 damage: 5 broken_frames: 4 })");
  v1::GameState state = ExportState(game, DefaultConfig());
  const std::set<std::string> of_the_batch = {"rules_version", "observation_version", "frame_skip",
                                              "action",        "observation",         "rivals",
                                              "max_objects"};
  int checked = 0;
  ChangeEachField(state, [&](const std::string& field) {
    if (of_the_batch.contains(field) || field == "played_past_limits") return;
    if (field == "place") return;  // Only a race pays it.
    const absl::StatusOr<Game> changed = Import(state);
    ASSERT_THAT(changed, IsOk()) << field;
    EXPECT_NE(HashGame(*changed), HashGame(game)) << field;
    EXPECT_EQ(ExportState(*changed, DefaultConfig()).SerializeAsString(), state.SerializeAsString())
        << field;
    ++checked;
  });
  EXPECT_GT(checked, 40);
}

TEST(StateTest, MissingFieldsTakeSensibleValues) {
  const Game game = *Import(R"(origin_z: 70000.25 cars { position { z: 1000 } }
                               cars { position { y: 3 z: 1010.5 } } slabs { index: 4441 damage: 1001 })");
  EXPECT_EQ(game.seed, 77);
  EXPECT_EQ(game.settings.tag, 5);
  EXPECT_EQ(game.settings.rivals, 1);
  EXPECT_EQ(game.players[kPlayer].score, 71000.25);
  EXPECT_LT(game.cars.position.z[kPlayer], 16);
  EXPECT_EQ(game.OriginZ() + game.cars.position.z[1], 71010.75);
  EXPECT_TRUE(game.cars.grounded[0]);
  EXPECT_FALSE(game.cars.grounded[1]);
  EXPECT_EQ(game.road.age[Road::Cell(4441)], 1);
  EXPECT_EQ(game.next_spawn_frame, 1);
}

TEST(StateTest, BadStatesAreRefusedByName) {
  std::string crowd = "cars {}";
  for (int i = 0; i < 49; ++i) crowd += " meteors {}";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "the number of cars must be between 1 and 8"},
           {"cars: [{}, {}, {}, {}, {}, {}, {}, {}, {}]", "the number of cars"},
           {crowd, "the number of meteors must be between 0 and 48"},
           {"cars {} cars { position { x: nan } }", "cars[1]: position.x"},
           {"cars { position { z: inf } }", "cars[0]: position.z"},
           {"cars { velocity { z: 101 } }", "cars[0]: velocity.z must be between -100 and 100"},
           {"cars { heading: 4 }", "heading"},
           {"cars { boost_cooldown: 304 }", "boost_cooldown"},
           {"cars {} cars { boost_cooldown: 1 }", "rivals never boost"},
           {"cars {} meteors { velocity { y: -inf } }", "meteors[0]: velocity.y"},
           {"cars {} slabs { index: 24 }", "slabs[0]: index, to be in the road's window,"},
           {"cars {} slabs {} slabs {}", "slab 0 is given twice"},
           {"cars {} slabs { damage: -1 }", "damage"},
           {"cars {} slabs { broken_frames: -1 }", "broken_frames"},
           {"cars {} frame: 18000", "frame must be between 0 and 17999"},
           {"cars {} score: nan", "score"},
           {"cars {} origin_z: 1e300", "origin_z"},
           {"cars {} ending: 9", "ending 9"},
           {"cars {} spawn_wait: 0", "spawn_wait"},
           {"cars {} last_contact { frame: 1 }", "last_contact.frame"},
           {"cars {} config { rules_version: 1 }", "rules_version 1 is unknown"},
       }) {
    EXPECT_THAT(Import(text), Refused(cause)) << text;
  }
}

TEST(StateTest, WhereverPlayLeadsFromTheLimitsCanBeLoaded) {
  uint64_t draws = 0;
  int past_limits = 0;
  const auto near = [&draws](double limit) {
    return limit * std::array{-1.0, -0.7, 0.0, 1e-6, 1e-3, 0.7, 1.0, 1.0}[Mix(++draws) % 8];
  };
  const auto motion = [&](double z) {
    return absl::StrFormat("position { x: %f y: %f z: %f } velocity { x: %f y: %f z: %f }",
                           near(1e6), std::abs(near(1e6)), z, near(100), near(100), near(100));
  };
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = absl::StrFormat(
        "config { max_frames: 40000 shake: 100 } origin_z: %f contacts: %d meteors_spawned: %d "
        "cars { %s yaw_rate: %f } cars { position { x: 1.5 } velocity { x: -100 z: 100 } yaw_rate: "
        "1000 }",
        16 * std::trunc(near(1e9) / 16), trial % 5 == 0 ? 1'000'000'000 : 0,
        trial % 7 == 0 ? 1'000'000'000 : 0,
        trial % 2 == 0 ? motion(0) : absl::StrFormat("velocity { z: %f }", near(100)), near(1000));
    for (int i = 0; i < 4; ++i) text += " meteors { " + motion(near(1e6)) + " }";
    absl::StatusOr<Game> game = Import(text);
    ASSERT_THAT(game, IsOk()) << text;
    for (int next = 1; !game->Ended();) {
      reference::PlayFrame(*game, {DiscreteControls(25)});
      if (game->frame < next && !game->Ended()) continue;
      next += 1 + next / 2;
      v1::GameState state = ExportState(*game, DefaultConfig());
      const absl::StatusOr<Game> loaded = Import(state);
      ASSERT_THAT(loaded, IsOk()) << text << " on frame " << game->frame;
      ASSERT_EQ(HashGame(*loaded), HashGame(*game)) << text << " on frame " << game->frame;
      past_limits += int{state.played_past_limits()};
    }
  }
  EXPECT_GT(past_limits, 500);
}

TEST(StateTest, ARaceHasItsPlayersApart) {
  Config duel = DefaultConfig();
  duel.set_players(2);
  duel = *Resolve(duel);
  const auto import = [&duel](const std::string& text) {
    return ImportState(Parse(text), duel, RecipeOf(duel), 0);
  };
  const Game game = *import(
      "frame: 9 cars { position { z: 5000 } } cars { position { z: 30 } } cars {} "
      "players { ending: PLAYER last_frame: 4 score: 7 }");
  EXPECT_EQ(game.Present(), 6);
  EXPECT_EQ(game.players[0].record.place, 2);
  EXPECT_EQ(game.players[0].score, 7);
  EXPECT_EQ(game.players[1].score, 30);
  EXPECT_EQ(game.window_start, WindowStart(30));

  v1::GameState state = ExportState(game, duel);
  state.mutable_players(0)->mutable_last_contact();
  const uint64_t hash = HashGame(*ImportState(state, duel, RecipeOf(duel), 0));
  ChangeEachField(*state.mutable_players(0), [&](const std::string& field) {
    const absl::StatusOr<Game> changed = ImportState(state, duel, RecipeOf(duel), 0);
    if (field == "place" || field == "grid_slot") return;  // Neither can change by itself.
    if (state.players(0).has_totals()) return;             // Only a record has these.
    ASSERT_THAT(changed, IsOk()) << field;
    EXPECT_NE(HashGame(*changed), hash) << field;
    EXPECT_EQ(ExportState(*changed, duel).SerializeAsString(), state.SerializeAsString()) << field;
  });

  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "the number of cars must be between 2 and 8"},
           {"cars {} score: 5", "a race has score"},
           {"cars {} players: [{}, {}, {}]", "the number of `players`"},
           {"cars {} players: [{}, { score: nan }]", "players[1]: score"},
           {"cars {} players: [{ grid_slot: 1 }, { grid_slot: 1 }]", "the same grid_slot"},
           {"cars {} players { grid_slot: 2 }", "grid_slot"},
           {"cars {} players { ending: EDGE last_frame: 1 }", "last_frame"},
           {"cars {} frame: 2 players: [{ ending: EDGE last_frame: 1 }, { ending: EDGE last_frame: "
            "1 }]",
            "all players are out"},
           {"cars {} config { rules_version: 0 }", "the state has players 1, but the batch has 2"},
       }) {
    EXPECT_THAT(import("cars {} " + text), Refused(cause)) << text;
  }
  EXPECT_THAT(Import(ExportState(game, duel)), Refused("the state has players 2"));
  EXPECT_THAT(Import("cars {} players {}"), Refused("the number of `players`"));
  EXPECT_THAT(Import("cars {} ending: LEFT_BEHIND"), Refused("ending 7"));
}

TEST(StateTest, AStateOfOtherRulesIsRefused) {
  Config later = DefaultConfig();
  later.set_rules_version(1);
  EXPECT_THAT(ImportState(Parse("cars {} config { rules_version: 0 }"), later, RecipeOf(later), 0),
              Refused("the state has rules_version 0, but the batch has 1"));
}

}  // namespace
}  // namespace xworld
