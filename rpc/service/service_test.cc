// The service without gRPC, so that the sanitizers can run it. tests/ has the real server's tests.

#include "rpc/service/service.h"

#include <array>
#include <atomic>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_testing.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace xworld {
namespace {

v1::Request Parse(const std::string& text) {
  v1::Request request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &request)) << text;
  return request;
}

absl::StatusOr<Reply> Call(Service::Caller& caller, const v1::Request& request) {
  return caller.Call(request.SerializeAsString());
}

// The new batch's id, as a field of a call.
std::string Create(Service::Caller& caller, const std::string& fields) {
  const Reply reply = *Call(caller, Parse("create {" + fields + "}"));
  return "batch: '" + reply->response.created().batch() + "'";
}

v1::Request StepOf(const std::string& batch, int games, int sequence) {
  v1::Request request =
      Parse(absl::StrCat("step {", batch, " fetch_replays: true sequence: ", sequence, "}"));
  request.mutable_step()->set_actions(AsBytes(std::vector<int32_t>(games, 7)));
  return request;
}

TEST(ServiceTest, EachLimitRefusesByItsFlagAndComesBack) {
  Service service({.threads = 1, .max_games = 100'000, .max_batches = 2, .max_memory = 32 << 20});
  Service::Caller caller(service, "test");
  EXPECT_THAT(Call(caller, Parse("create { num_envs: 100001 }")), Refused("--max-games"));
  EXPECT_THAT(Call(caller, Parse("create { num_envs: 100000 }")), Refused("--max-memory"));
  const std::string first = Create(caller, "num_envs: 1");
  const std::string second = Create(caller, "num_envs: 1");
  EXPECT_THAT(Call(caller, Parse("create { num_envs: 1 }")), Refused("--max-batches"));
  EXPECT_THAT(Call(caller, Parse("render {" + first + " width: 4096 height: 4096 }")),
              Refused("--max-memory"));
  EXPECT_THAT(Call(caller, Parse("record {" + first + " buffer_bytes: 1000000000 }")),
              Refused("--max-memory"));
  for (const std::string& batch : {first, second}) {
    EXPECT_THAT(Call(caller, Parse("close {" + batch + "}")), IsOk());
  }
  const v1::ServerStatus status = service.Status();
  EXPECT_EQ(status.batches() + status.games() + status.reserved_bytes(), 0);
}

TEST(ServiceTest, ADrainingServerStepsItsBatchesAndMakesNoMore) {
  Service service({.threads = 1});
  Service::Caller caller(service, "test");
  const std::string batch = Create(caller, "num_envs: 3");
  EXPECT_FALSE((*Call(caller, StepOf(batch, 3, 1)))->response.results().draining());
  service.Drain();
  EXPECT_TRUE((*Call(caller, StepOf(batch, 3, 2)))->response.results().draining());
  EXPECT_THAT(Call(caller, Parse("create { num_envs: 1 }")), Refused("shutting down"));
  EXPECT_EQ(service.Status().steps(), 6);
}

// Two callers share a batch, as after a reconnection, and send the same numbered steps.
void StepTwiceOver(Service& service, const std::string& config) {
  constexpr int kGames = 300;
  constexpr int kSteps = 8;
  Service::Caller owner(service, "first");
  const std::string batch = Create(owner, absl::StrCat("num_envs: ", kGames, " ", config));
  EXPECT_THAT(Call(owner, Parse("record {" + batch + "}")), IsOk());
  const auto step_all = [&](Service::Caller& caller) {
    for (int sequence = 1; sequence <= kSteps; ++sequence) {
      const absl::StatusOr<Reply> reply = Call(caller, StepOf(batch, kGames, sequence));
      EXPECT_TRUE(reply.ok() ? !(*reply)->response.SerializeAsString().empty()
                             : absl::IsAborted(reply.status()));
    }
  };
  {
    const std::jthread other([&] {
      Service::Caller again(service, "second");
      step_all(again);
    });
    step_all(owner);
  }
  // Six steps end the episode, one resets the game, and one more is played.
  const Reply states = *Call(owner, Parse("get_state {" + batch + "}"));
  EXPECT_EQ(states->response.states().states(kGames - 1).frame(), 4);
}

TEST(ServiceTest, ManyCallersAtOnceStepExactlyOnceAndTheirBatchesExpire) {
  Service service({.threads = 3, .lease = std::chrono::milliseconds(10)});
  std::vector<std::jthread> clients;
  for (const char* config : {"config { max_frames: 24 }", "config { max_frames: 24 weather: RAIN }",
                             "compression: ZSTD config { max_frames: 24 observation: PIXELS }"}) {
    clients.emplace_back([&service, config] {
      for (int round = 0; round < 2; ++round) StepTwiceOver(service, config);
    });
  }
  while (service.Status().steps() < 6 * 8 * 300 || service.Status().batches() > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  EXPECT_EQ(service.Status().steps(), 6 * 8 * 300);
}

TEST(ServiceTest, ARepeatedNumberGetsItsReplyOnlyForTheSameCall) {
  Service service({.threads = 1});
  Service::Caller caller(service, "test");
  const std::string batch = Create(caller, "num_envs: 2");
  int sequence = 0;
  for (const auto& [call, one, other] : std::vector<std::array<std::string, 3>>{
           {"reset", "seeds: [1, 2]", "seeds: [1, 3]"},
           {"reset", "", "games {}"},
           {"set_state", "states: [{cars {}}, {cars {}}]",
            "states: [{cars {}}, {cars {} frame: 1}]"},
           {"configure", "config { rivals: 1 }", "config { rivals: 2 }"},
           {"configure", "tag: 1", "tag: 2"},
           {"fork", "source: 0", "source: 1"},
           {"fork", "", "redraw: true"},
           {"fetch_replays", "", "stop: true"}}) {
    const std::string start = absl::StrCat(call, " {", batch, " sequence: ", ++sequence, " ");
    EXPECT_THAT(Call(caller, Parse(start + one + "}")), IsOk());
    EXPECT_THAT(Call(caller, Parse(start + other + "}")), Refused("used for another call"))
        << other;
    EXPECT_THAT(Call(caller, Parse(start + one + "}")), IsOk());
  }
}

class BrokenCamera final : public PixelSource {
 public:
  static absl::StatusOr<std::unique_ptr<Engine>> Create(const EngineOptions& options,
                                                        ThreadPool& pool) {
    return Engine::Create(options, pool, std::make_unique<BrokenCamera>());
  }
  const v1::PixelSpec& spec() const override { return v1::PixelSpec::default_instance(); }
  absl::Status Draw(std::span<const Shot> /*shots*/) override {
    return absl::UnavailableError("the device is lost");
  }
};

TEST(ServiceTest, AStepWhosePixelsFailHappensWholeAndOnce) {
  Service service({.threads = 1, .create_engine = BrokenCamera::Create});
  Service::Caller caller(service, "test");
  const std::string batch = Create(
      caller, "num_envs: 1 autoreset: SAME_STEP config { observation: PIXELS max_frames: 8 }");
  for (const auto& [sequence, frame] : {std::pair{1, 4}, {1, 4}, {2, 0}, {2, 0}, {3, 4}}) {
    EXPECT_THAT(Call(caller, StepOf(batch, 1, sequence)),
                Refused("INTERNAL: the call took effect"));
    EXPECT_EQ(
        (*Call(caller, Parse("get_state {" + batch + "}")))->response.states().states(0).frame(),
        frame);
  }
}

TEST(ServiceTest, RepliesThatWaitToBeSentAndAnalysesCountAsMemory) {
  Service service({.threads = 1, .max_memory = 8 << 20});
  Service::Caller caller(service, "test");
  const v1::Request observe = Parse("observe {" + Create(caller, "num_envs: 1000") + "}");
  const double before = service.Status().reserved_bytes();
  std::vector<absl::StatusOr<Reply>> unsent = {Call(caller, observe)};
  EXPECT_EQ(service.Status().reserved_bytes(), before);  // A full server still gives one.
  while (unsent.back().ok() && unsent.size() < 100) unsent.push_back(Call(caller, observe));
  EXPECT_THAT(unsent.back(), Refused("--max-memory"));
  unsent.clear();
  EXPECT_THAT(Call(caller, Parse("start_job { load_report {} }")), Refused("--max-memory"));
  EXPECT_THAT(Call(caller, Parse("verify_replay { file: '" + std::string(1 << 20, 'a') + "' }")),
              Refused("--max-memory"));
  EXPECT_EQ(service.Status().reserved_bytes(), before);
}

TEST(ServiceTest, ALookThatNobodyWaitsForEndsAndAStepPauses) {
  Service service({.threads = 2});
  std::atomic<int> asked = 0;
  const auto gone = [&asked] { return ++asked > 0; };
  Service::Caller stays(service, "stays");
  Service::Caller leaves(service, "leaves", gone);
  const std::string batch =
      Create(stays, "num_envs: 20000 config { frame_skip: 1000 meteor_interval: 0 }");
  EXPECT_THAT(Call(leaves, Parse("advise {" + batch + " agent { name: 'planner' } }")),
              Refused("CANCELLED"));

  const auto pause = [&](int sequence, absl::Status& outcome) {
    asked = 0;
    std::jthread thread([&, sequence] {
      outcome = Call(leaves, StepOf(batch, 20000, sequence)).status();
      asked = 20;
    });
    while (asked < 20) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return thread;
  };
  absl::Status outcome;
  {
    const std::jthread first = pause(1, outcome);
    EXPECT_EQ(service.Status().steps(), 0);
    EXPECT_THAT(Call(stays, StepOf(batch, 20000, 1)), IsOk());
    EXPECT_EQ(service.Status().steps(), 20000);
  }
  EXPECT_THAT(Call(stays, Parse("reset {" + batch + " sequence: 2 }")), IsOk());
  {
    const std::jthread second = pause(3, outcome);
    EXPECT_THAT(Call(stays, Parse("close {" + batch + "}")), IsOk());
  }
  EXPECT_THAT(outcome, Refused("CANCELLED"));
}

TEST(ServiceTest, ACheckpointsPiecesMustFollowEachOther) {
  Service service({.threads = 1});
  Service::Caller caller(service, "test");
  const std::string batch = Create(caller, "num_envs: 3");
  const std::string file =
      (*Call(caller, Parse("save_checkpoint {" + batch + "}")))->response.checkpoint().file();
  const auto load = [&](size_t offset, size_t count, size_t whole) {
    v1::Request request = Parse(
        absl::StrCat("load_checkpoint {", batch, " offset: ", offset, " file_bytes: ", whole, "}"));
    request.mutable_load_checkpoint()->set_file(file.substr(offset, count));
    return Call(caller, request);
  };
  EXPECT_THAT(load(100, 100, file.size()), Refused("does not follow"));
  EXPECT_THAT(load(0, 100, 1 << 30), Refused("too large for a checkpoint of 3 games"));
  EXPECT_THAT(load(0, 100, 50), Refused("does not follow"));
  for (const size_t offset : {50, 200}) {
    EXPECT_THAT(load(0, 100, file.size()), IsOk());
    EXPECT_THAT(load(offset, 100, file.size()), Refused("does not follow"));
  }
  EXPECT_THAT(load(0, 100, file.size()), IsOk());
  EXPECT_THAT(load(100, file.size(), file.size()), IsOk());
}

TEST(ServiceTest, AListRefusesWhatWouldUpsetItAndThenGoesOn) {
  Service service({.threads = 1});
  Service::Caller caller(service, "test");
  const std::string batch = Create(caller, "num_envs: 2 config { max_frames: 8 }");
  const auto call = [&](const std::string& name, const std::string& fields = "") {
    return Call(caller, Parse(absl::StrCat(name, " {", batch, " ", fields, "}")));
  };
  EXPECT_THAT(call("start_list"), Refused("the number of seeds"));
  EXPECT_EQ(
      (*call("start_list", "seeds: 5 record: true"))->response.results().progress().started_size(),
      1);
  for (const char* other : {"reset", "record", "rollout", "start_list"}) {
    EXPECT_THAT(call(other), Refused("while a list is played"));
  }
  EXPECT_THAT(Call(caller, StepOf(batch, 1, 0)), Refused("2 games need 8 bytes"));
  EXPECT_THAT(call("step", "games {}"), Refused("takes all the games"));
  EXPECT_FALSE((*Call(caller, StepOf(batch, 2, 0)))->response.results().progress().done());
  const v1::Progress last = (*Call(caller, StepOf(batch, 2, 0)))->response.results().progress();
  EXPECT_TRUE(last.done());
  EXPECT_FALSE(last.episodes(0).replay().empty());
  EXPECT_THAT(call("record"), IsOk());
  EXPECT_THAT(call("start_list", "seeds: 1"), Refused("being recorded already"));

  const std::string other = Create(caller, "num_envs: 1 autoreset: SAME_STEP");
  EXPECT_THAT(Call(caller, Parse("start_list {" + other + " seeds: 1 }")),
              Refused("cannot be played in SAME_STEP mode"));
}

// Holds one job, and numbers its calls.
class JobTest : public testing::Test {
 protected:
  void Start(const std::string& job) {
    id_ = (*Call(caller_, Parse("start_job {" + job + "}")))->response.job_started().job();
    sequence_ = 0;
  }

  absl::StatusOr<v1::JobUpdate> Continue(const std::string& answer = "") {
    XW_ASSIGN_OR_RETURN(
        const Reply reply,
        Call(caller_, Parse(absl::StrCat("continue_job { job: '", id_, "' sequence: ", ++sequence_,
                                         " ", answer, "}"))));
    return reply->response.job_update();
  }

  // Goes on until the job asks something, ends or fails.
  absl::StatusOr<v1::JobUpdate> Next(const std::string& answer = "") {
    absl::StatusOr<v1::JobUpdate> update = Continue(answer);
    while (update.ok() && update->next_case() == v1::JobUpdate::NEXT_NOT_SET) update = Continue();
    return update;
  }

  Service service_{{.threads = 2}};
  Service::Caller caller_{service_, "test"};
  std::string id_;
  int sequence_ = 0;
};

TEST_F(JobTest, EachCallCanBeRepeatedAndNoFileIsLost) {
  Start(
      "evaluation { plan { agents { name: 'a' } episodes: 300 config { max_frames: 40 } }"
      " agents { name: 'random' } out: 'run' }");
  std::set<std::string> paths;
  for (v1::JobUpdate update; !update.has_result();) {
    update = *Continue();
    --sequence_;
    EXPECT_EQ(Continue()->SerializeAsString(), update.SerializeAsString());
    for (const v1::FileChange& file : update.files()) EXPECT_TRUE(paths.insert(file.path()).second);
  }
  EXPECT_EQ(paths.size(), 304);
  EXPECT_THAT(Continue(), Refused("the job is finished"));
  EXPECT_THAT(Call(caller_, Parse("observe { batch: '" + id_ + "' }")), Refused("NOT_FOUND"));
}

TEST_F(JobTest, AnUpdatesPiecesMakeTheWholeOfIt) {
  Start("play { list { seeds: [1, 2, 3] record: true } agent { name: 'scripted' } }");
  const auto call = [&](const std::string& piece) {
    return Call(caller_, Parse(absl::StrCat("continue_job { job: '", id_, "' sequence: ", sequence_,
                                            "}", piece)));
  };
  while (Continue()->episodes().empty()) {
  }
  const std::string whole = (*call(""))->response.SerializeAsString();
  for (const size_t size : {size_t{100}, whole.size() - 1, whole.size(), SIZE_MAX}) {
    std::string joined;
    for (bool more = true; more;) {
      const Reply reply =
          *call(absl::StrCat("piece { offset: ", joined.size(), " max_bytes: ", size, "}"));
      const v1::Piece& piece = reply->response.piece();
      ASSERT_EQ(piece.data().size(), std::min(size, whole.size() - joined.size()));
      joined += piece.data();
      more = piece.more();
      ASSERT_EQ(more, joined.size() < whole.size());
    }
    EXPECT_EQ(joined, whole);
  }
  EXPECT_EQ((*call("piece { offset: 99999999 max_bytes: 1 }"))->response.piece().data(), "");
  EXPECT_THAT(call("piece {}"), Refused("max_bytes above 0"));
  sequence_ = 0;
  EXPECT_THAT(call("piece { max_bytes: 1 }"), Refused("with a sequence number"));
}

TEST_F(JobTest, FreeingItInMidPlayGivesEverythingBackAndSaysSo) {
  Start("play { list { seeds: [1, 2] config { frame_skip: 1 } } agent { name: 'planner' } }");
  while (service_.Status().steps() == 0) ASSERT_THAT(Continue(), IsOk());
  EXPECT_EQ(service_.Status().hosted(0).kind(), "play");
  Service::Caller other(service_, "another");
  EXPECT_THAT(Call(other, Parse("free { number: 1 }")), IsOk());
  const v1::ServerStatus status = service_.Status();
  EXPECT_EQ(status.hosted_size() + status.batches() + status.games() + status.reserved_bytes(), 0);
  EXPECT_THAT(Continue(), Refused("NOT_FOUND: job 1 was freed"));
  EXPECT_THAT(Call(caller_, Parse("close { batch: '" + id_ + "' }")), IsOk());
  EXPECT_THAT(Continue(), Refused("NOT_FOUND: unknown batch or job"));
}

TEST_F(JobTest, ClosingItInMidPlayGivesEverythingBack) {
  Start(
      "evaluation { plan { agents { name: 'a' } episodes: 100000 } agents { name: 'scripted' }"
      " num_envs: 16 out: 'run' }");
  while (service_.Status().steps() == 0) ASSERT_THAT(Continue(), IsOk());
  EXPECT_THAT(Call(caller_, Parse("close { batch: '" + id_ + "' }")), IsOk());
  const v1::ServerStatus status = service_.Status();
  EXPECT_EQ(status.batches() + status.games() + status.reserved_bytes(), 0);
}

TEST_F(JobTest, AClientsEpisodesMustBeThoseOfThePlan) {
  for (const auto& [answer, cause] : std::vector<std::pair<std::string, std::string>>{
           {"episodes { index: 2 }", "index must be between 0 and 1"},
           {"episodes {} episodes {}", "came twice"},
           {"episodes { record { episode_seed: 1 ending: HOLE } }",
            "episode 0: it is of seed 1"}}) {
    Start("evaluation { plan { agents { name: 'a' } episodes: 2 } client_plays: true }");
    EXPECT_EQ(Next()->play().seeds_size(), 2);
    EXPECT_THAT(Next(answer), Refused(cause));
  }
}

TEST_F(JobTest, AMissingFileIsNoMissingJob) {
  Start("load_report { folder: 'run' }");
  absl::StatusOr<v1::JobUpdate> update = Next();
  while (update.ok()) update = Next("found { absent: true }");
  EXPECT_THAT(update, Refused("INVALID_ARGUMENT: run/report.json: cannot read it"));
}

TEST_F(JobTest, TheOlderSideIsToldToUpgrade) {
  EXPECT_THAT(caller_.Call(std::string("\x92\x01\x00", 3)), Refused("upgrade the client"));
  EXPECT_THAT(caller_.Call(std::string("\xFA\x07\x00", 3)), Refused("upgrade the server"));
}

}  // namespace
}  // namespace xworld
