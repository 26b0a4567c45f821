// A real server on loopback: the batch's contract over both transports, and the server's own.

#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/log/check.h"
#include "base/status_testing.h"
#include "rpc/client/remote_batch.h"
#include "rpc/transport/server.h"
#include "tests/bits/batch_suite.h"
#include "tests/bits/golden.h"

namespace xworld {
namespace {

const std::string& SharedAddress() {
  static const Server* server = Server::Start(kAnyLocalPort, {.threads = 2})->release();
  return server->address();
}

BatchMaker Remote(const std::string& name, Transport transport) {
  return {name,
          [transport](const Config& config, int games,
                      v1::Autoreset mode) -> absl::StatusOr<std::unique_ptr<Batch>> {
            return RemoteBatch::Create(
                Connect({.address = SharedAddress(), .transport = transport}), config, games, mode);
          }};
}

INSTANTIATE_TEST_SUITE_P(, BatchTest,
                         testing::Values(Remote("stream", Transport::kStream),
                                         Remote("unary", Transport::kUnary)),
                         testing::PrintToStringParamName());

v1::Request CreateRequest(int games) {
  v1::Request request;
  request.mutable_create()->set_num_envs(games);
  return request;
}

std::string Create(Connection& connection, int games = 1) {
  return connection.Call(CreateRequest(games))->created().batch();
}

absl::StatusOr<v1::Response> Step(Connection& connection, const std::string& batch,
                                  uint64_t sequence = 0, int32_t action = 7) {
  v1::Request request;
  request.mutable_step()->set_batch(batch);
  request.mutable_step()->set_sequence(sequence);
  request.mutable_step()->set_actions(AsBytes(std::array{action}));
  return connection.Call(request);
}

class ProtocolTest : public testing::TestWithParam<Transport> {
 protected:
  std::unique_ptr<Connection> connection =
      Connect({.address = SharedAddress(), .transport = GetParam()});
};
INSTANTIATE_TEST_SUITE_P(, ProtocolTest, testing::Values(Transport::kStream, Transport::kUnary));

TEST_P(ProtocolTest, AnUnknownOrClosedBatchIsNotFound) {
  EXPECT_THAT(Step(*connection, "nonsense"), Refused("NOT_FOUND: unknown batch"));
  v1::Request close;
  close.mutable_close()->set_batch(Create(*connection));
  EXPECT_EQ(close.close().batch().size(), 32);
  EXPECT_THAT(connection->Call(close), IsOk());
  EXPECT_THAT(Step(*connection, close.close().batch()), Refused("NOT_FOUND"));
  EXPECT_THAT(connection->Call(close), Refused("NOT_FOUND"));
}

TEST_P(ProtocolTest, TheLastTwoCallsCanBeRepeatedWithoutEffect) {
  const std::string batch = Create(*connection);
  const auto reply = [&](uint64_t sequence) {
    return Step(*connection, batch, sequence)->SerializeAsString();
  };
  const std::vector<std::string> replies = {reply(1), reply(2), reply(3)};
  EXPECT_NE(replies[1], replies[2]);
  EXPECT_EQ(reply(2), replies[1]);
  EXPECT_EQ(reply(3), replies[2]);
  EXPECT_THAT(Step(*connection, batch, 1),
              Refused("ABORTED: sequence number 1 is out of order; the next is 4"));
  EXPECT_THAT(Step(*connection, batch, 3, 0), Refused("used for another call"));
  v1::Request fork;
  fork.mutable_fork()->set_batch(batch);
  fork.mutable_fork()->set_sequence(3);
  EXPECT_THAT(connection->Call(fork), Refused("used for another call"));
  EXPECT_THAT(Step(*connection, batch, 5), Refused("ABORTED"));
  EXPECT_THAT(Step(*connection, batch, 4, 99), Refused("INVALID_ARGUMENT"));
  EXPECT_THAT(Step(*connection, batch, 4), IsOk());

  v1::Request request;
  request.mutable_get_state()->set_batch(batch);
  EXPECT_EQ(connection->Call(request)->states().states(0).frame(), 16);
}

TEST_P(ProtocolTest, ConfigTextsAreLayeredInOrder) {
  v1::Request request = CreateRequest(1);
  v1::CreateRequest& create = *request.mutable_create();
  create.add_config_texts()->set_preset("storm");
  create.add_config_texts()->set_json(R"({"weather": "clear", "rivals": 1})");
  create.mutable_config()->set_rivals(2);
  const Config config = connection->Call(request)->created().spec().config();
  EXPECT_TRUE(config.extra());
  EXPECT_EQ(config.weather(), Config::CLEAR);
  EXPECT_EQ(config.rivals(), 2);

  create.add_config_texts()->set_textproto("weather: '\xFF'");
  EXPECT_THAT(connection->Call(request), Refused("INVALID_ARGUMENT: config: line 1: "));
}

TEST(ServerTest, BatchesAtOnceDoNotAffectEachOther) {
  std::vector<std::jthread> clients;
  for (const int games : {21, 300, 333}) {
    clients.emplace_back([games] {
      EXPECT_EQ(
          PlayGoldenGames(**RemoteBatch::Create(Connect({.address = SharedAddress()}), {}, games)),
          kGoldenHash);
    });
  }
}

TEST(ServerTest, GamesAreLimitedInTotalAndComeBackWhenClosed) {
  const auto server = *Server::Start(kAnyLocalPort, {.max_games = 10});
  const auto create = [&](int games) {
    return RemoteBatch::Create(Connect({.address = server->address()}), {}, games);
  };
  auto first = *create(6);
  EXPECT_THAT(create(5),
              Refused("RESOURCE_EXHAUSTED: no room for 5 games: the server has 6 and allows 10"));
  first.reset();
  EXPECT_THAT(create(10), IsOk());
}

TEST(ServerTest, AnAbandonedBatchExpiresAndAStreamKeepsItsOwn) {
  const auto server =
      *Server::Start(kAnyLocalPort, {.max_games = 2, .lease = std::chrono::milliseconds(20)});
  const auto stream = Connect({.address = server->address()});
  const std::string kept = Create(*stream);
  const std::string abandoned = Create(*Connect({.address = server->address()}));
  while (!stream->Call(CreateRequest(1)).ok()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  EXPECT_THAT(Step(*stream, abandoned), Refused("lease"));
  EXPECT_THAT(Step(*stream, kept), IsOk());
}

TEST(ServerTest, AClientStepsOnAfterAnotherHasFilledTheBuffers) {
  const auto server =
      *Server::Start(kAnyLocalPort, {.max_memory = 64 << 20, .max_request = 1 << 20});
  const auto connection = Connect({.address = server->address()});
  const std::string batch = Create(*connection);
  v1::Request huge;
  huge.mutable_step()->mutable_actions()->resize(400 << 20);
  EXPECT_THAT(Connect({.address = server->address()})->Call(huge), Refused("RESOURCE_EXHAUSTED"));
  EXPECT_THAT(Step(*connection, batch, 1), IsOk());
}

TEST(ServerTest, EachServerOfAProcessHasItsOwnToken) {
  const auto guarded = *Server::Start(kAnyLocalPort, {}, {.token = "one"});
  const auto other = *Server::Start(kAnyLocalPort, {}, {.token = "other"});
  const auto create = [](const std::string& address, const std::string& token) {
    return Connect({.address = address, .token = token})->Call(CreateRequest(1));
  };
  EXPECT_THAT(create(guarded->address(), "one"), IsOk());
  EXPECT_THAT(create(other->address(), "one"), Refused("the token is wrong"));
  EXPECT_THAT(create(SharedAddress(), ""), IsOk());
}

TEST(ServerTest, ATakenPortOrABadAddressIsRefused) {
  EXPECT_THAT(Server::Start(SharedAddress(), {}), Refused("Address already in use"));
  EXPECT_THAT(Server::Start("127.0.0.1", {}), Refused("HOST:PORT"));
  EXPECT_THAT(Server::Start("127.0.0.1:70000", {}), Refused("HOST:PORT"));
}

TEST(ServerTest, AStoppedServerIsNamedInTheError) {
  auto server = *Server::Start(kAnyLocalPort, {});
  const std::string address = server->address();
  const auto connection = Connect({.address = address});
  const std::string batch = Create(*connection);
  server.reset();
  EXPECT_THAT(Step(*connection, batch), Refused(address));
  EXPECT_THAT(Connect({.address = address})->Call(CreateRequest(1)), Refused("Connection refused"));
}

}  // namespace
}  // namespace xworld
