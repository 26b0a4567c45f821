#include "rpc/service/batch_list.h"

#include <cstring>

#include "base/status.h"
#include "eval/run/plan.h"

namespace xworld {

absl::StatusOr<std::unique_ptr<BatchList>> BatchList::Start(const v1::StartListRequest& call,
                                                            Engine& engine, Host& host,
                                                            Timestep& results) {
  const v1::Spec& spec = engine.spec();
  XW_RETURN_IF_ERROR(CheckRange("the number of seeds", call.seeds_size(), 1, kMaxEpisodes));
  if (spec.autoreset() == v1::SAME_STEP) {
    return Invalid("a list cannot be played in SAME_STEP mode");
  }
  if (spec.all_players()) return Invalid("a list cannot be played in a batch of all players");
  const Holdings holdings = {.result_rows = int64_t{3} * spec.num_envs(),
                             .bytes = static_cast<int64_t>(call.SpaceUsedLong())};
  XW_ASSIGN_OR_RETURN(Quota::Share memory, host.Reserve(holdings, spec));
  HostedRecorder recording;
  if (call.record()) {
    XW_ASSIGN_OR_RETURN(recording, HostedRecorder::Start(engine, kAllGames, 0, host));
  }
  std::unique_ptr<BatchList> list(new BatchList(host, std::move(memory), std::move(recording),
                                                engine,
                                                {call.seeds().begin(), call.seeds().end()}));
  XW_RETURN_IF_ERROR(list->seeds_.SetStarts(call.starts()));
  XW_RETURN_IF_ERROR(list->seeds_.Start());
  list->CopyResults(results);
  return list;
}

BatchList::BatchList(Host& host, Quota::Share memory, HostedRecorder recording, Engine& engine,
                     std::vector<uint64_t> seeds)
    : host_(host),
      memory_(std::move(memory)),
      buffer_(std::move(recording.memory)),
      seeds_(engine, engine.spec(), std::move(seeds), std::move(recording.recorder)) {}

absl::Status BatchList::Step(const v1::StepRequest& call, Timestep& results) {
  if (call.has_games()) return Invalid("a step of a list takes all the games");
  XW_RETURN_IF_ERROR(seeds_.Step(call.actions()));
  CopyResults(results);
  return absl::OkStatus();
}

void BatchList::CopyResults(Timestep& to) const {
  const Timestep& from = seeds_.results();
  to.Resize(from.rows());
  for (size_t i = 0; i < from.columns().size(); ++i) {
    std::memcpy(to.columns()[i].data(), from.columns()[i].data(),
                from.columns()[i].row_bytes * from.rows());
  }
}

v1::Progress BatchList::TakeProgress() {
  SeedList::News news = std::exchange(seeds_.news(), {});
  v1::Progress progress;
  for (v1::Episode& episode : news.ended) *progress.add_episodes() = std::move(episode);
  progress.mutable_started()->Add(news.started.begin(), news.started.end());
  progress.set_steps(news.steps);
  progress.set_done(seeds_.Done());
  host_.steps += news.steps;
  return progress;
}

}  // namespace xworld
