// xworld submit

#include <iostream>
#include <memory>
#include <string>

#include "agents/registry.h"
#include "base/status.h"
#include "base/table.h"
#include "cli/command.h"
#include "cli/output.h"
#include "configs/loader.h"
#include "rpc/access/token.h"
#include "web/ranking/ranking.h"

namespace xworld::cli {
namespace {

struct Options {
  std::string file;
  web::Posting posting;
  std::string name;
  std::string config;
  std::string token_file;
  bool json = false;
};

std::string Describe(const ranking::Entry& entry, const std::string& url) {
  const std::string start =
      absl::StrCat("entry ", entry.id(), entry.duplicate() ? ", submitted before," : "");
  if (entry.state() == ranking::Entry::QUEUED) {
    return absl::StrCat(start, " is queued; its score will be at ", url, "?board=", entry.board());
  }
  return absl::StrCat(start, " scores ", Grouped(entry.score()), ", and has rank ", entry.rank(),
                      " on ", entry.board());
}

absl::Status Submit(Options options) {
  if (options.file.empty() || options.posting.url.empty() || options.name.empty()) {
    return Invalid("submit needs a file, --to and --name");
  }
  XW_ASSIGN_OR_RETURN(const std::string file, ReadWithItsData(options.file));
  XW_ASSIGN_OR_RETURN(options.posting.token, FindRankingToken(options.token_file));
  std::string config;
  if (!options.config.empty()) {
    XW_ASSIGN_OR_RETURN(const Config loaded, LoadConfig(options.config));
    config = ToJson(loaded);
  }
  XW_ASSIGN_OR_RETURN(const ranking::Entry entry,
                      web::Submit(options.posting, file, options.name, config));
  std::cout << (options.json ? ToJson(entry) : Describe(entry, options.posting.url) + "\n");
  return absl::OkStatus();
}

}  // namespace

Run DefineSubmit(Flags& flags) {
  const auto options = std::make_shared<Options>();
  flags.Add({"file", "FILE", "A replay, or an agent's .xww or .onnx file"}, options->file);
  flags.Add({"--to", "URL", "The ranking"}, options->posting.url);
  flags.Add({"--name", "NAME", "To show on the board"}, options->name);
  flags.Add({"--config", "CONFIG", "A file with the camera that an agent needs"}, options->config);
  flags.Add({"--token-file", "FILE", "Holds the ranking's token. Default: $XWORLD_RANKING_TOKEN"},
            options->token_file);
  flags.Add({"--tls-ca", "FILE", "Certificates to trust. Default: $XWORLD_TLS_CA, or as for curl"},
            options->posting.tls_ca);
  flags.AddJson(options->json);
  return [options] { return Submit(*options); };
}

}  // namespace xworld::cli
