// The service without gRPC, so that the sanitizers can run it. tests/ has the real server's tests.

#include "rpc/service/service.h"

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

}  // namespace
}  // namespace xworld
