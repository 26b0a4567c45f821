// The C++ client: a batch that is played by a server.

#ifndef XWORLD_RPC_CLIENT_REMOTE_BATCH_H_
#define XWORLD_RPC_CLIENT_REMOTE_BATCH_H_

#include <memory>

#include "env/batch/batch.h"
#include "rpc/client/connection.h"

namespace xworld {

class RemoteBatch final : public Batch {
 public:
  // A race makes a batch of all players.
  static absl::StatusOr<std::unique_ptr<RemoteBatch>> Create(
      std::unique_ptr<Connection> connection, const v1::Config& config, int num_envs,
      v1::Autoreset autoreset = v1::NEXT_STEP);

  // Closes the batch on the server.
  ~RemoteBatch() override;

  const v1::Spec& spec() const override { return created_.spec(); }
  absl::Status Reset(Games games, std::span<const uint64_t> seeds, Timestep& results) override;
  absl::Status Step(Games games, std::string_view actions, Timestep& results,
                    Timestep* finals) override;
  absl::Status Observe(Games games, Timestep& results) override;
  absl::StatusOr<std::vector<v1::GameState>> GetState(Games games) override;
  absl::Status SetState(Games games, std::span<const v1::GameState* const> states) override;
  absl::Status Fork(int32_t source, Games games, bool redraw) override;
  absl::Status Configure(Games games, const v1::Config& changes,
                         std::optional<int32_t> tag) override;

 private:
  RemoteBatch(std::unique_ptr<Connection> connection, v1::CreateResponse created);

  // Completes `call`, which is the one in `request`, and sends it.
  template <typename Call>
  absl::StatusOr<v1::Response> Send(const v1::Request& request, Call& call, Games games);

  absl::Status TakeResults(v1::Response& response, Games games, Timestep& results) const;

  std::unique_ptr<Connection> connection_;
  v1::CreateResponse created_;
  uint64_t last_sequence_ = 0;
};

}  // namespace xworld

#endif  // XWORLD_RPC_CLIENT_REMOTE_BATCH_H_
