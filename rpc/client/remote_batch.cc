#include "rpc/client/remote_batch.h"

#include <iterator>
#include <utility>
#include <vector>

#include "base/status.h"
#include "rpc/service/tensors.h"

namespace xworld {

absl::StatusOr<std::unique_ptr<RemoteBatch>> RemoteBatch::Create(
    std::unique_ptr<Connection> connection, const v1::Config& config, int num_envs,
    v1::Autoreset autoreset) {
  v1::Request request;
  v1::CreateRequest& call = *request.mutable_create();
  *call.mutable_config() = config;
  call.set_num_envs(num_envs);
  call.set_autoreset(autoreset);
  call.set_all_players(config.players() > 1);
  XW_ASSIGN_OR_RETURN(const v1::Response response, connection->Call(request));
  return std::unique_ptr<RemoteBatch>(new RemoteBatch(std::move(connection), response.created()));
}

RemoteBatch::RemoteBatch(std::unique_ptr<Connection> connection, v1::CreateResponse created)
    : connection_(std::move(connection)), created_(std::move(created)) {}

RemoteBatch::~RemoteBatch() {
  v1::Request request;
  request.mutable_close()->set_batch(created_.batch());
  connection_->Call(request).IgnoreError();  // The lease frees what this cannot.
}

template <typename Call>
absl::StatusOr<v1::Response> RemoteBatch::Send(const v1::Request& request, Call& call,
                                               Games games) {
  constexpr bool kNumbered = requires { call.sequence(); };
  call.set_batch(created_.batch());
  if constexpr (requires { call.games(); }) {
    if (games) call.mutable_games()->mutable_indices()->Add(games->begin(), games->end());
  }
  if constexpr (kNumbered) call.set_sequence(last_sequence_ + 1);
  absl::StatusOr<v1::Response> response = connection_->Call(request);
  if (kNumbered && (response.ok() || absl::IsInternal(response.status()))) ++last_sequence_;
  return response;
}

absl::Status RemoteBatch::TakeResults(v1::Response& response, Games games,
                                      Timestep& results) const {
  const int rows = games ? static_cast<int>(games->size()) : spec().num_envs();
  return MoveFromTensors(*response.mutable_results()->mutable_tensors(), rows, results);
}

absl::Status RemoteBatch::Reset(Games games, std::span<const uint64_t> seeds, Timestep& results) {
  v1::Request request;
  request.mutable_reset()->mutable_seeds()->Add(seeds.begin(), seeds.end());
  XW_ASSIGN_OR_RETURN(v1::Response response, Send(request, *request.mutable_reset(), games));
  return TakeResults(response, games, results);
}

absl::Status RemoteBatch::Step(Games games, std::string_view actions, Timestep& results,
                               Timestep* finals) {
  v1::Request request;
  request.mutable_step()->set_actions(actions);
  XW_ASSIGN_OR_RETURN(v1::Response response, Send(request, *request.mutable_step(), games));
  XW_RETURN_IF_ERROR(TakeResults(response, games, results));
  if (finals == nullptr) return absl::OkStatus();
  const int ended = spec().autoreset() == v1::SAME_STEP ? results.CountEnded() : 0;
  return MoveFromTensors(*response.mutable_results()->mutable_finals(), ended, *finals);
}

absl::Status RemoteBatch::Observe(Games games, Timestep& results) {
  v1::Request request;
  XW_ASSIGN_OR_RETURN(v1::Response response, Send(request, *request.mutable_observe(), games));
  return TakeResults(response, games, results);
}

absl::StatusOr<std::vector<v1::GameState>> RemoteBatch::GetState(Games games) {
  v1::Request request;
  XW_ASSIGN_OR_RETURN(v1::Response response, Send(request, *request.mutable_get_state(), games));
  auto& states = *response.mutable_states()->mutable_states();
  return std::vector<v1::GameState>(std::make_move_iterator(states.begin()),
                                    std::make_move_iterator(states.end()));
}

absl::Status RemoteBatch::SetState(Games games, std::span<const v1::GameState* const> states) {
  v1::Request request;
  v1::SetStateRequest& call = *request.mutable_set_state();
  for (const v1::GameState* state : states) *call.add_states() = *state;
  return Send(request, call, games).status();
}

absl::Status RemoteBatch::Fork(int32_t source, Games games, bool redraw) {
  v1::Request request;
  v1::ForkRequest& call = *request.mutable_fork();
  call.set_source(source);
  call.set_redraw(redraw);
  return Send(request, call, games).status();
}

absl::Status RemoteBatch::Configure(Games games, const v1::Config& changes,
                                    std::optional<int32_t> tag) {
  v1::Request request;
  v1::ConfigureRequest& call = *request.mutable_configure();
  *call.mutable_config() = changes;
  if (tag) call.set_tag(*tag);
  return Send(request, call, games).status();
}

}  // namespace xworld
