#include "configs/config.h"

#include <fstream>
#include <string>

#include "base/status_testing.h"
#include "configs/loader.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

absl::StatusOr<Config> FromFile(const std::string& name, const std::string& contents) {
  const std::string path = testing::TempDir() + "/" + name;
  std::ofstream(path, std::ios::binary) << contents;
  return LoadConfig(path);
}

absl::StatusOr<Config> Json(const std::string& text) { return FromFile("c.json", text); }
absl::StatusOr<Config> Text(const std::string& text) { return FromFile("c.textproto", text); }

TEST(ConfigTest, DefaultsSetEveryKey) {
  const Config& c = DefaultConfig();
  for (int i = 0; i < Config::descriptor()->field_count(); ++i) {
    const auto* key = Config::descriptor()->field(i);
    EXPECT_EQ(Config::GetReflection()->HasField(c, key),
              key->name() != "physics" && key->name() != "cost" && key->name() != "max_objects")
        << i;
  }
  EXPECT_EQ(c.frame_skip(), 4);
  EXPECT_EQ(c.max_frames(), 18000);
  EXPECT_EQ(c.rivals(), 7);
  EXPECT_EQ(c.meteor_interval(), 16);
  EXPECT_EQ(c.min_meteor_interval(), 8);
  EXPECT_EQ(c.reward().progress(), 0.01);
  EXPECT_EQ(LoadConfig("normal")->SerializeAsString(), c.SerializeAsString());
}

TEST(ConfigTest, Presets) {
  EXPECT_TRUE(LoadConfig("extra")->extra());
  EXPECT_EQ(LoadConfig("Rain")->weather(), Config::RAIN);
  const Config storm = *LoadConfig("storm");
  EXPECT_TRUE(storm.extra());
  EXPECT_EQ(storm.weather(), Config::RAIN);
  EXPECT_EQ(storm.meteor_interval(), 6);
  EXPECT_EQ(LoadConfig("practice")->rivals(), 0);
  EXPECT_EQ(LoadConfig("practice")->meteor_interval(), 0);
  EXPECT_THAT(LoadConfig("strom"), Refused("unknown preset 'strom'; the presets are normal, "));
}

TEST(ConfigTest, APresetReplacesAnother) {
  EXPECT_EQ(Resolve(*Preset("normal"), *LoadConfig("storm"))->SerializeAsString(),
            DefaultConfig().SerializeAsString());
}

TEST(ConfigTest, PresetsAndWholeConfigsWithoutPhysicsMeanTheDefault) {
  const Config varied = *LoadConfig("varied");
  EXPECT_THAT(varied.physics().grip(), testing::ElementsAre(0.5f, 1.5f));
  EXPECT_FALSE(Resolve(*Preset("rain"), varied)->has_physics());
  EXPECT_FALSE(Resolve(DefaultConfig(), varied)->has_physics());
  EXPECT_EQ(Resolve(*LoadConfig("ice"), varied)->DebugString(), LoadConfig("ice")->DebugString());

  Config changes;
  changes.mutable_physics()->add_grip(2);
  const Config changed = *Resolve(changes, varied);
  EXPECT_THAT(changed.physics().grip(), testing::ElementsAre(2));
  EXPECT_EQ(changed.physics().gravity_size(), 2);
}

TEST(ConfigTest, PhysicsIsNumbersOrRanges) {
  const std::string expected = Text("physics { grip: 0.5 action_delay: [0, 2] }")->DebugString();
  EXPECT_EQ(Json(R"({"Physics": {"grip": [0.5, 0.5], "actionDelay": [0, 2], "power": 1}})")
                ->DebugString(),
            expected);
  EXPECT_THAT(Json(R"({"physics": {"grip": 0}})"),
              Refused("physics.grip must be between 0.05 and 2, but is 0"));
  EXPECT_THAT(Text("physics { wind: nan }"), Refused("physics.wind must be between"));
  EXPECT_THAT(Text("physics { power: [2, 1] }"),
              Refused("physics.power must be [low, high], but is [2, 1]"));
  EXPECT_THAT(Text("physics { power: 1 power: 1 power: 1 }"), Refused("but has 3 values"));
  EXPECT_THAT(Json(R"({"physics": {"action_delay": 0.5}})"),
              Refused("action_delay must be a whole number"));
}

TEST(ConfigTest, ASettingIsOneKey) {
  const auto set = [](const std::string& setting) {
    v1::ConfigText text;
    text.set_setting(setting);
    return ParseConfig(text);
  };
  EXPECT_THAT(set("physics.grip=0.5")->physics().grip(), testing::ElementsAre(0.5f));
  EXPECT_THAT(set(" Physics.Wind = [-0.01, 1e-2]")->physics().wind(),
              testing::ElementsAre(-0.01f, 0.01f));
  EXPECT_EQ(set("camera.channels=rgb,'depth'")->camera().channels_size(), 2);
  EXPECT_EQ(set("weather=Rain")->weather(), Config::RAIN);
  EXPECT_TRUE(set("extra=True")->extra());
  EXPECT_THAT(set("rivals"), Refused("a setting is KEY=VALUE"));
  EXPECT_THAT(set("rivals=1,2"), Refused("rivals must be a whole number, but is [1,2]"));
  EXPECT_THAT(set("physics.grip=nan"), Refused("grip must be a number"));
  EXPECT_THAT(set("grip=1"), Refused("unknown key 'grip'"));
}

TEST(ConfigTest, FilesAsPeopleSaveThemReadAlike) {
  const std::string clean =
      Text("frame_skip: 2 weather: RAIN extra: true reward { fall: -1.5 }")->SerializeAsString();
  const std::string json =
      R"({"frame_skip": 2, "weather": "rain", "extra": true, "reward": {"fall": -1.5}})";
  std::string utf16 = "\xFF\xFE";
  for (const char c : json) utf16 += {c, '\0'};
  std::string big_endian("\xFE\xFF\0#\x4E\n\x4E\x0B", 8);  // One letter of its comment holds a \n.
  for (const char c :
       std::string("\nframe_skip: 2 weather: rain extra: true reward {fall: -1.5}")) {
    big_endian += {'\0', c};
  }
  for (const absl::StatusOr<Config>& config : {
           Json(json),
           Json(utf16),
           Text(big_endian),
           Text("frameSkip: 2 WEATHER: rAiN extra: T reward { fall: -1.5F } # it's wet"),
           FromFile("C.JSON", "\xEF\xBB\xBF\r\n" + json + "\r\n\r\n"),
           Json(
               R"({"frameSkip": 2.0, "Weather": "Rain", "extra": true, "reward": {"fall": -1.5}})"),
           Text("\xEF\xBB\xBF# wet\r\nFrame_Skip: 2\r\n\r\nweather: rain\r\nextra: TRUE\r\n"
                "reward: {\r\n\tfall: -1.5\r\n}\r\n"),
           Text("# wet\rframe_skip: 2, weather: \"Rain\"; reward <fall: -1.5> extra: True"),
       }) {
    ASSERT_THAT(config, IsOk());
    EXPECT_EQ(config->SerializeAsString(), clean);
  }
}

TEST(ConfigTest, MistakesAreRefusedByName) {
  EXPECT_THAT(Json(R"({"frameskp": 1})"), Refused("unknown key 'frameskp'; the keys are "));
  EXPECT_THAT(Json(R"({"reward": {"crash": 1}})"), Refused("reward: unknown key 'crash'"));
  EXPECT_THAT(Json(R"({"weather": "snow"})"), Refused("weather must be one of cycle, clear, rain"));
  EXPECT_THAT(Json(R"({"rivals": 2.5})"), Refused("rivals must be a whole number, but is 2.5"));
  EXPECT_THAT(Json(R"({"rivals": 1e30})"), Refused("rivals must be smaller"));
  EXPECT_THAT(Json(R"({"rivals": 8})"), Refused("rivals must be between 0 and 7, but is 8"));
  EXPECT_THAT(Json(R"({"extra": "yes"})"), Refused("extra must be true or false"));
  EXPECT_THAT(Json(R"({"rivals": 1, "Rivals": 2})"), Refused("rivals is given twice"));
  EXPECT_THAT(Json(R"({"rivals": 1, "rivals": 2})"), Refused("repeated map key: 'rivals'"));
  EXPECT_THAT(Json(R"({"rules_version": 1})"), Refused("rules_version 1 is unknown"));
  EXPECT_THAT(Json(R"({"rivals": 1)"), Refused("c.json: config: invalid JSON"));
  EXPECT_THAT(Json("{\"rivals\": 1\n\"extra\": true}"), Refused("near 2:1"));
  EXPECT_THAT(Json("[]"), Refused("one object"));
  EXPECT_THAT(Text(""), Refused("the file is empty"));
  EXPECT_THAT(Text("\n\nrivls: 1"), testing::AllOf(Refused("line 3: "), Refused("rivls")));
  EXPECT_THAT(Text("rivals: 1\nrivals: 2"), Refused("line 2: "));
  EXPECT_THAT(Text("action: analog"), Refused(R"("analog" for field "action")"));
  EXPECT_THAT(Text("shake: nan"), Refused("shake must be between 0 and 100, but is nan"));
  EXPECT_THAT(Text("frame_skip: 0"), Refused("frame_skip must be between 1 and 1000"));
  EXPECT_THAT(Text("min_meteor_interval: 0"), Refused("min_meteor_interval must be between 1"));
  EXPECT_THAT(LoadConfig("absent.json"), Refused("absent.json: cannot read it: No such file"));
  EXPECT_THAT(LoadConfig("c.yaml"), Refused("a config is a .json or .textproto file"));
}

TEST(ConfigTest, Cameras) {
  using testing::ElementsAre;
  using Camera = Config::Camera;
  EXPECT_THAT(Json(R"({"camera": {"channels": "Gray"}})")->camera().channels(),
              ElementsAre(Camera::GREY));
  for (const auto& config : {Json(R"({"camera": {"channels": ["depth", "rgb"], "width": 84}})"),
                             Text("camera { channels: [depth, 'rgb'] width: 84 }")}) {
    EXPECT_THAT(config->camera().channels(), ElementsAre(Camera::DEPTH, Camera::RGB));
    EXPECT_EQ(config->camera().width(), 84);
    EXPECT_EQ(config->camera().height(), 64);
    EXPECT_THAT(CheckKeepsBatchKeys(*config, DefaultConfig()), Refused("the camera is fixed"));
    EXPECT_THAT(CheckKeepsBatchKeys(*config, *config), IsOk());
  }
  EXPECT_THAT(Text("camera { width: 15 }"), Refused("camera.width must be between 16 and 512"));
  EXPECT_THAT(Text("camera { channels: [rgb, rgb] }"), Refused("RGB twice"));
  EXPECT_THAT(Json(R"({"camera": {"channels": []}})"), Refused("channels must not be empty"));
  EXPECT_THAT(Json(R"({"camera": {"channels": ["uv"]}})"),
              Refused("camera: channels must be one of"));
}

TEST(ConfigTest, HugeAndDeepTextsAreRefused) {
  EXPECT_THAT(Text(std::string(kMaxConfigBytes + 1, ' ')), Refused("1 MiB"));
  std::string deep;
  for (int i = 0; i < 50'000; ++i) deep += R"({"reward":)";
  EXPECT_THAT(Json(deep), Refused("too deeply nested"));
  EXPECT_THAT(Text("reward " + std::string(50'000, '{')), Refused("line 1"));
}

TEST(ConfigTest, BatchKeysMayBeRepeatedButNotChanged) {
  Config changes;
  changes.set_frame_skip(4);
  changes.set_rivals(1);
  EXPECT_THAT(CheckKeepsBatchKeys(changes, DefaultConfig()), IsOk());
  changes.set_action(Config::CONTINUOUS);
  EXPECT_THAT(CheckKeepsBatchKeys(changes, DefaultConfig()),
              Refused("action is fixed at DISCRETE"));
}

}  // namespace
}  // namespace xworld
