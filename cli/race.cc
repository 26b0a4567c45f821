// xworld race

#include <filesystem>
#include <iostream>
#include <memory>

#include "base/status.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/run_flags.h"
#include "env/rules/game.h"
#include "eval/run/plan.h"
#include "rpc/client/run_job.h"

namespace xworld::cli {
namespace {

struct Options : RunFlags {
  int players = 0;
};

absl::Status Race(const Options& options) {
  XW_ASSIGN_OR_RETURN(v1::StartJobRequest request, options.MakeRequest());
  v1::EvaluationJob& job = *request.mutable_evaluation();
  job.set_tournament(true);
  if (options.players > 0) job.mutable_plan()->mutable_config()->set_players(options.players);
  XW_ASSIGN_OR_RETURN(const v1::JobResult result,
                      RunJob(request, options.server, [](const v1::JobUpdate&) {}));
  if (options.json) {
    PrintJson(result.standings());
    return absl::OkStatus();
  }
  std::cout << result.text() << "\n";
  if (const std::filesystem::path out = options.out; !out.empty()) {
    std::cout << "See " << (out / "report.html").string() << " for plots.\n";
  }
  return absl::OkStatus();
}

}  // namespace

Run DefineRace(Flags& flags) {
  const auto options = std::make_shared<Options>();
  options->agents = {"racer", "trained", "scripted"};
  options->episodes = 1024;
  options->AddWhatToPlay(flags);
  flags.Add({"--players", "N", "In each race. Default: one for each agent, up to 8"},
            options->players, 2, kMaxPlayers);
  flags.Add({"--races", "N", "In all; rounded up to whole rotations of the grid"},
            options->episodes, 1, kMaxEpisodes);
  options->AddWhereToPlay(flags);
  return [options] { return Race(*options); };
}

}  // namespace xworld::cli
