#include "tests/fuzz/targets.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_split.h"
#include "agents/network.h"
#include "agents/onnx/model.h"
#include "base/bounded_parse.h"
#include "base/envelope.h"
#include "configs/loader.h"
#include "env/batch/checkpoint.h"
#include "env/batch/engine.h"
#include "env/batch/state.h"
#include "env/rules/hash.h"
#include "eval/run/scenario.h"
#include "eval/run/starts.h"
#include "render/observation/renderer.h"
#include "replay/verify.h"
#include "rpc/access/token.h"
#include "rpc/service/service.h"
#include "tests/fuzz/page_targets.h"
#include "tests/fuzz/training_targets.h"

namespace xworld {
namespace {

constexpr int kGames = 2;

std::unique_ptr<Engine> NewEngine(const Config& config = {}) {
  static ThreadPool pool(1);
  std::unique_ptr<Engine> engine = *render::CreateEngine(
      {.config = config, .num_envs = kGames, .all_players = Players(config) > 1}, pool);
  Timestep results(engine->spec());
  CHECK_OK(engine->Reset(kAllGames, std::array<uint64_t, kGames>{1, 2}, results));
  return engine;
}

// What was accepted must be playable, and observed in finite numbers.
void PlayOn(Engine& engine) {
  Timestep results(engine.spec());
  const std::string actions(kGames * RowBytes(engine.spec().action()), '\0');
  for (int step = 0; step < 3; ++step) {
    CHECK_OK(engine.Step(kAllGames, actions, results, nullptr));
    const size_t values = kGames * results.RowBytes(Timestep::Id::state) / sizeof(float);
    for (const float value : std::span(results.state(), values)) CHECK(std::isfinite(value));
  }
}

bool TryConfig(std::string_view input) {
  std::array<v1::ConfigText, 3> texts;
  texts[0].set_json(input);
  texts[1].set_textproto(input);
  texts[2].set_setting(input);
  for (const v1::ConfigText& text : texts) {
    absl::StatusOr<Config> config = ParseConfig(text);
    if (config.ok()) config = Resolve(*config);
    if (!config.ok()) continue;
    config->mutable_camera()->set_renderer(Config::Camera::CPU);
    PlayOn(*NewEngine(*config));
    return true;
  }
  return false;
}

bool TryState(std::string_view input) {
  v1::GameState state;
  if (!ParseBounded(input, 1 << 20, state).ok()) return false;
  Config config;
  config.set_observation(Config::BOTH);
  config.set_players(std::clamp(state.config().players(), 1, kMaxPlayers));
  const std::unique_ptr<Engine> engine = NewEngine(config);
  if (!engine->SetState(std::array{0}, std::array<const v1::GameState*, 1>{&state}).ok()) {
    return false;
  }
  const v1::GameState snapshot = engine->GetState(std::array{0})->front();
  CHECK_OK(engine->SetState(std::array{1}, std::array{&snapshot}));
  CHECK_EQ(HashGame(engine->game(0)), HashGame(engine->game(1)));
  PlayOn(*engine);
  return true;
}

// Its first line is the file's name.
bool TryScenario(std::string_view input) {
  const std::pair<std::string_view, std::string_view> halves =
      absl::StrSplit(input, absl::MaxSplits('\n', 1));
  ScenarioSources sources;
  sources.Add()->set_path(halves.first);
  sources[0].set_file(halves.second);
  const absl::StatusOr<std::vector<v1::Scenario>> made = MakeScenarios(sources, {});
  if (!made.ok()) return false;
  const v1::GameState& state = made->front().state();
  Config config = state.config();
  config.mutable_camera()->set_renderer(Config::Camera::CPU);
  const std::unique_ptr<Engine> engine = NewEngine(config);
  CHECK_OK(StartFrom(*engine, std::array{0, 1}, std::array{&state, &state},
                     std::array<uint64_t, kGames>{3, 4}));
  PlayOn(*engine);
  return true;
}

// A search would never guess a checksum, so files are also tried as payloads.

bool TryCheckpoint(std::string_view input) {
  const std::unique_ptr<Engine> engine = NewEngine();
  const uint64_t before = HashGame(engine->game(0));
  const bool loaded = LoadCheckpoint(input, *engine).ok() ||
                      LoadCheckpoint(Wrap(kCheckpointFormat, input), *engine).ok();
  CHECK(loaded || HashGame(engine->game(0)) == before);
  PlayOn(*engine);
  return loaded;
}

bool TryReplay(std::string_view input) {
  absl::StatusOr<Replay> replay = Replay::Parse(input);
  if (!replay.ok()) replay = Replay::Parse(Wrap(kReplayFormat, input));
  if (!replay.ok() || replay->last_frame() - replay->first_frame() > kMostFuzzedFrames) {
    return false;
  }
  CHECK(!replay->StepActions().empty());
  const v1::Verdict verdict = Verify(*replay, /*with_timeline=*/true);
  CHECK_EQ(verdict.verified(), verdict.problem().empty());
  return verdict.verified();
}

bool TryWeights(std::string_view input) {
  static ThreadPool pool(1);
  const std::unique_ptr<Engine> engine = NewEngine();
  auto agent = MakeNetworkAgent(input, engine->spec(), pool);
  if (!agent.ok()) agent = MakeNetworkAgent(Wrap(kWeightsFormat, input), engine->spec(), pool);
  if (!agent.ok()) return false;
  Timestep results(engine->spec());
  Moves moves;
  CHECK_OK(engine->Observe(kAllGames, results));
  if (!(*agent)->Act(results, /*temperature=*/1, moves).ok()) return false;
  CHECK_OK(engine->Step(kAllGames, moves.actions, results, nullptr));
  return true;
}

// Reads a model as far as our own code does. Its data may lie in the corpus's other files.
bool TryOnnx(std::string_view input) {
  const absl::StatusOr<std::string> whole =
      WithItsData(std::string(input), "tests/fuzz/corpus/onnx/good-whole", 1);
  CHECK_EQ(CheckHoldsItsData(input).ok(), whole.ok() && *whole == input);
  if (whole.ok()) CHECK_OK(CheckHoldsItsData(*whole));
  return whole.ok();
}

// Sends the request twice to a batch of its own, whose id a search would not guess either.
bool TryRequest(std::string_view input) {
  static Service service(
      {.threads = 1, .max_games = 16, .max_memory = 96 << 20, .max_request = 1 << 20});
  Service::Caller caller(service, "fuzzer");
  v1::Request request;
  request.mutable_create()->set_num_envs(kGames);
  std::vector<std::string> batches;
  const auto call = [&](std::string_view bytes) {
    const absl::StatusOr<Reply> reply = caller.Call(bytes);
    if (reply.ok() && (*reply)->response.has_created()) {
      batches.push_back((*reply)->response.created().batch());
    }
    if (reply.ok() && (*reply)->response.has_job_started()) {
      // A job is closed after its first update, wherever it has got to.
      v1::Request next;
      next.mutable_continue_job()->set_job(
          batches.emplace_back((*reply)->response.job_started().job()));
      caller.Call(next.SerializeAsString()).IgnoreError();
    }
    return reply.ok();
  };
  CHECK(call(request.SerializeAsString()));

  std::string addressed(input);
  if (ParseBounded(input, 1 << 20, request).ok() && request.call_case() != 0) {
    google::protobuf::Message& inner = *v1::Request::GetReflection()->MutableMessage(
        &request, v1::Request::descriptor()->FindFieldByNumber(request.call_case()));
    if (const auto* id = inner.GetDescriptor()->FindFieldByName("batch")) {
      inner.GetReflection()->SetString(&inner, id, batches[0]);
      addressed = request.SerializeAsString();
    }
  }
  const bool accepted = call(addressed);
  call(addressed);
  request.mutable_step()->Clear();
  request.mutable_step()->set_batch(batches[0]);
  request.mutable_step()->set_actions(AsBytes(std::array<int32_t, kGames>{}));
  call(request.SerializeAsString());

  for (const std::string& batch : std::vector(batches)) {
    request.mutable_close()->set_batch(batch);
    call(request.SerializeAsString());
  }
  CHECK_EQ(service.Status().reserved_bytes(), 0);
  return accepted;
}

bool TryToken(std::string_view input) {
  const absl::StatusOr<std::string> token = ParseToken(input);
  if (!token.ok()) return false;
  CHECK(PinOf(*token).size() == 64 || !token->starts_with("xworld1_"));
  return true;
}

}  // namespace

std::span<const FuzzTarget> FuzzTargets() {
  static constexpr FuzzTarget kTargets[] = {
      {"checkpoint", TryCheckpoint},
      {"config", TryConfig},
      {"folder", TryFolder},
      {"onnx", TryOnnx},
      {"page", TryPage},
      {"replay", TryReplay},
      {"request", TryRequest},
      {"resume", TryResuming},
      {"scenario", TryScenario},
      {"state", TryState},
      {"submission", TrySubmission},
      {"token", TryToken},
      {"training", TryTraining},
      {"weights", TryWeights},
  };
  return kTargets;
}

}  // namespace xworld
