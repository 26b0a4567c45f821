// xworld race

#include <filesystem>
#include <iostream>
#include <memory>

#include "base/status.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/run_flags.h"
#include "eval/run/plan.h"
#include "rpc/client/evaluation.h"

namespace xworld::cli {
namespace {

struct Options : EvaluationOptions {
  bool json = false;
};

absl::Status Race(const Options& options) {
  XW_ASSIGN_OR_RETURN(const Tournament tournament, HoldTournament(options));
  if (options.json) {
    PrintJson(tournament.standings);
    return absl::OkStatus();
  }
  std::cout << tournament.text << "\n";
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
  AddWhatToPlay(flags, *options);
  flags.Add({"--players", "N", "In each race. Default: one for each agent, up to 8"},
            options->players, 2, kMaxPlayers);
  flags.Add({"--races", "N", "In all; rounded up to whole rotations of the grid"},
            options->episodes, 1, kMaxEpisodes);
  AddWhereToPlay(flags, *options);
  flags.AddJson(options->json);
  return [options] { return Race(*options); };
}

}  // namespace xworld::cli
