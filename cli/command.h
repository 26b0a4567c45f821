// What a subcommand needs: its flags, and the way to run it. Only main.cc sees the parsing library,
// which is slow to compile.

#ifndef XWORLD_CLI_COMMAND_H_
#define XWORLD_CLI_COMMAND_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "configs/config.h"

namespace xworld::cli {

// A flag's default is what its variable holds. A name without dashes is a positional argument.
class Flags {
 public:
  struct Info {
    std::string name;
    std::string placeholder;
    std::string help;  // A flag without help is left out of --help.
  };

  virtual ~Flags() = default;
  // The returned function tells, after parsing, whether the user gave the flag.
  virtual std::function<bool()> Given(const std::string& name) = 0;
  virtual void Add(const Info& info, bool& value) = 0;
  virtual void Add(const Info& info, std::string& value) = 0;
  // Commas outside a file's name separate a flag's values. So do spaces, as in a shell's glob,
  // unless the command has added a positional argument, which takes all the words.
  virtual void Add(const Info& info, std::vector<std::string>& values) = 0;
  // The flag adds one value each time that it is given.
  virtual void AddRepeatable(const Info& info, std::vector<std::string>& values) = 0;
  virtual void Add(const Info& info, uint64_t& value) = 0;
  virtual void Add(const Info& info, int64_t& value, int64_t low, int64_t high) = 0;
  virtual void Add(const Info& info, int& value, int low, int high) = 0;
  virtual void Add(const Info& info, double& value, double low, double high) = 0;

  void AddJson(bool& json) { Add({"--json", "", "Print JSON instead of a table"}, json); }
  void AddConfig(std::string& config) {
    Add({"--config", "CONFIG", "A .json or .textproto file, or a preset: " + PresetNames()},
        config);
  }
};

// Each declares its flags, and returns what to run once they are parsed.
using Run = std::function<absl::Status()>;
Run DefineAggregate(Flags& flags);
Run DefineBench(Flags& flags);
Run DefineCompare(Flags& flags);
Run DefineDoctor(Flags& flags);
Run DefineEval(Flags& flags);
Run DefinePlay(Flags& flags);
Run DefineRace(Flags& flags);
Run DefineRanking(Flags& flags);
Run DefineReplay(Flags& flags);
Run DefineServe(Flags& flags);
Run DefineStatus(Flags& flags);
Run DefineSubmit(Flags& flags);
Run DefineTrain(Flags& flags);
Run DefineView(Flags& flags);

}  // namespace xworld::cli

#endif  // XWORLD_CLI_COMMAND_H_
