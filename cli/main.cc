#include <malloc.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "agents/onnx/worker.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/output.h"
#include "env/simd/dispatch.h"

namespace xworld::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

struct Command {
  const char* name;
  const char* help;
  Run (*define)(Flags&);
};

constexpr std::array kCommands = {
    Command{"train", "Train a driver with PPO, in the server", DefineTrain},
    Command{"eval", "Play a fixed list of episodes with some agents, and score them", DefineEval},
    Command{"compare", "Compare two runs that eval stored, seed by seed", DefineCompare},
    Command{"aggregate", "Compare methods over their training runs and tasks", DefineAggregate},
    Command{"race", "Let some agents race each other, and rate them", DefineRace},
    Command{"replay", "Verify, describe, draw or watch recorded episodes", DefineReplay},
    Command{"play", "Drive with the keyboard, and save the replay", DefinePlay},
    Command{"view", "Show the runs and replays below a folder in a browser", DefineView},
    Command{"ranking", "Serve boards of drivers and agents, which it scores itself", DefineRanking},
    Command{"submit", "Send a replay or an agent to a ranking", DefineSubmit},
    Command{"serve", "Serve batches of games over gRPC", DefineServe},
    Command{"status", "Show what a running server is doing", DefineStatus},
    Command{"doctor", "Check this machine and a server, and say what to fix", DefineDoctor},
    Command{"bench", "Measure the speed of the reference, the engine and the service", DefineBench},
};

// A comma within the name of a file that exists stays there.
std::vector<std::string> SplitAtCommas(const std::vector<std::string>& lists) {
  std::vector<std::string> values;
  for (std::string_view rest : lists) {
    while (!rest.empty()) {
      std::string_view value = rest;
      std::error_code ignored;
      while (value.find(',') != std::string_view::npos &&
             !std::filesystem::is_regular_file(value, ignored)) {
        value = value.substr(0, value.rfind(','));
      }
      if (!value.empty()) values.emplace_back(value);
      rest.remove_prefix(std::min(value.size() + 1, rest.size()));
    }
  }
  return values;
}

class AppFlags final : public Flags {
 public:
  explicit AppFlags(CLI::App& app) : app_(app) {}

  std::function<bool()> Given(const std::string& name) override {
    return [option = app_.get_option(name)] { return option->count() > 0; };
  }
  void Add(const Info& info, bool& value) override {
    Describe(app_.add_flag(info.name, value), info);
  }
  void Add(const Info& info, std::string& value) override {
    CLI::Option* option = Describe(app_.add_option(info.name, value), info)->capture_default_str();
    // An empty one is most often an unset variable of the shell, and would store nothing.
    if (info.name == "--out") {
      option->check([](const std::string& path) { return path.empty() ? "it is empty" : ""; });
    }
  }
  void Add(const Info& info, std::vector<std::string>& values) override {
    if (!info.name.starts_with('-')) {
      Describe(app_.add_option(info.name, values), info);
      return;
    }
    using Words = std::vector<std::string>;
    const auto take = [&values](const Words& given) { values = SplitAtCommas(given); };
    const auto is_positional = [](const CLI::Option* option) { return option->get_positional(); };
    const bool takes_words = std::as_const(app_).get_options(is_positional).empty();
    Describe(app_.add_option_function<Words>(info.name, take), info)
        ->allow_extra_args(takes_words)
        ->default_str(absl::StrJoin(values, ","));
  }
  void AddRepeatable(const Info& info, std::vector<std::string>& values) override {
    const auto take = [&values](const std::string& given) { values.push_back(given); };
    Describe(app_.add_option_function<std::string>(info.name, take), info)->trigger_on_parse();
  }
  void Add(const Info& info, int64_t& value, int64_t low, int64_t high) override {
    AddNumber(info, value, low, high);
  }
  void Add(const Info& info, uint64_t& value) override {
    AddNumber<uint64_t>(info, value, 0, UINT64_MAX);
  }
  void Add(const Info& info, int& value, int low, int high) override {
    AddNumber(info, value, low, high);
  }
  void Add(const Info& info, double& value, double low, double high) override {
    AddNumber(info, value, low, high);
  }

 private:
  static CLI::Option* Describe(CLI::Option* option, const Info& info) {
    if (info.help.empty()) option->group("");
    return option->description(info.help)->type_name(info.placeholder);
  }

  // The library would read 010 as octal, and let NaN through a range.
  template <typename Number>
  void AddNumber(const Info& info, Number& value, Number low, Number high) {
    const auto parse = [&value, low, high, name = info.name](const std::string& text) {
      constexpr bool kWhole = std::is_integral_v<Number>;
      bool parsed;
      if constexpr (kWhole) {
        parsed = absl::SimpleAtoi(text, &value);
      } else {
        parsed = absl::SimpleAtod(text, &value);
      }
      if (parsed && value >= low && value <= high) return;
      throw CLI::ValidationError(absl::StrCat(name, " must be a ", kWhole ? "whole " : "",
                                              "number from ", low, " to ", high, ", but is ",
                                              text));
    };
    CLI::Option* option = Describe(app_.add_option_function<std::string>(info.name, parse), info);
    // A default outside the range stands for "not given".
    if (value >= low) option->default_str(absl::StrCat(value));
  }

  CLI::App& app_;
};

// Leaves values out, since one may be a secret.
std::string Unexpected(const CLI::App& app) {
  const std::string word = app.remaining(/*recurse=*/true).front();
  if (word.starts_with('-')) return "unknown flag " + word.substr(0, word.find('='));
  if (!app.get_subcommands().empty()) return "unexpected argument " + word;
  const auto name = [](std::string* out, const Command& command) { out->append(command.name); };
  return absl::StrCat("unknown subcommand ", word, "; there are ",
                      absl::StrJoin(kCommands, ", ", name));
}

int RefuseUsage(std::string_view cause) {
  std::cerr << "xworld: " << cause << "\nRun with --help for the usage.\n";
  return kUsageError;
}

int Main(int argc, char** argv) {
  CLI::App app("XWorld: thousands of driving games in lockstep, behind gRPC.", "xworld");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", std::string(kVersion));
  std::vector<std::pair<CLI::App*, Run>> commands;
  for (const Command& command : kCommands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.help);
    AppFlags flags(*subcommand);
    commands.emplace_back(subcommand, command.define(flags));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ExtrasError& error) {
    return RefuseUsage(app.remaining(/*recurse=*/true).empty() ? error.what() : Unexpected(app));
  } catch (const CLI::ParseError& error) {
    return RefuseUsage(error.what());
  }
  for (const auto& [subcommand, run] : commands) {
    if (!subcommand->parsed()) continue;
    absl::Status status = run();
    if (!std::cout.flush()) status.Update(absl::DataLossError("cannot write the output"));
    if (status.ok()) return 0;
    std::cerr << "xworld: " << status.message() << "\n";
    return kFailure;
  }
  std::cerr << app.help();
  return kUsageError;
}

}  // namespace
}  // namespace xworld::cli

int main(int argc, char** argv) {
  // By default glibc hands each large message's memory back to the kernel, and faults it in again
  // for the next, which halves the speed of the wire.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  // Past `ulimit -f`, a write then fails with its cause instead of ending the program.
  std::signal(SIGXFSZ, SIG_IGN);
  if (argc == 2 && argv[1] == xworld::onnx::kWorkerArgument) xworld::onnx::Work();
  xworld::cli::PrintableOutput output(std::cout);
  xworld::cli::PrintableOutput errors(std::cerr);
  xworld::LimitSimdTargets();
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverity::kFatal);
  int exit_status = xworld::cli::kFailure;
  try {
    exit_status = xworld::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "xworld: " << error.what() << "\n";
  }
  // gRPC's threads outlive its objects. A usual exit would have OpenSSL free what they still use,
  // which now and then ends in a crash.
  std::cout.flush();
  std::quick_exit(exit_status);
}
