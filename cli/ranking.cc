// xworld ranking

#include "web/ranking/ranking.h"

#include <iostream>
#include <memory>
#include <string>

#include "absl/log/globals.h"
#include "agents/agent.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/output.h"
#include "eval/run/plan.h"
#include "rpc/access/token.h"

namespace xworld::cli {
namespace {

struct Options {
  web::RankingOptions ranking;
  std::string token_file;
  std::string tls_cert;
  std::string tls_key;
  std::string backup;
  int remove = 0;
};

absl::Status BackUpOrRemove(const Options& options) {
  const int id = options.remove;
  if (!options.backup.empty() && id > 0) return Invalid("--backup and --remove do not go together");
  XW_ASSIGN_OR_RETURN(const auto store, web::Store::Open(options.ranking.database, std::nullopt));
  if (!options.backup.empty()) return store->BackUp(options.backup);
  XW_ASSIGN_OR_RETURN(const ranking::Entry entry, store->Find(id));
  XW_RETURN_IF_ERROR(store->Remove(id));
  std::cout << "removed entry " << id << " of " << entry.name() << " from " << entry.board()
            << "\n";
  return absl::OkStatus();
}

absl::Status Rank(Options options) {
  if (options.ranking.database.empty()) return Invalid("--db must name the ranking's file");
  if (!options.backup.empty() || options.remove > 0) return BackUpOrRemove(options);
  XW_ASSIGN_OR_RETURN(options.ranking.limits.token, FindRankingToken(options.token_file));
  XW_ASSIGN_OR_RETURN(options.ranking.tls, ReadKeyPair(options.tls_cert, options.tls_key));
  absl::SetStderrThreshold(absl::LogSeverity::kInfo);
  return web::ServeRanking(options.ranking, PrintListening);
}

}  // namespace

Run DefineRanking(Flags& flags) {
  const auto options = std::make_shared<Options>();
  web::RankingOptions& ranking = options->ranking;
  flags.Add({"--db", "FILE", "Its SQLite file, which is made if there is none"}, ranking.database);
  flags.Add({"--listen", "HOST:PORT", "Where to listen; port 0 picks one"}, ranking.address);
  flags.Add(
      {"--token-file", "FILE", "Holds the token for submitting. Default: $XWORLD_RANKING_TOKEN"},
      options->token_file);
  flags.Add({"--tls-cert", "FILE", "Its certificate chain, as PEM"}, options->tls_cert);
  flags.Add({"--tls-key", "FILE", "Its private key, as PEM"}, options->tls_key);
  flags.Add({"--allow-plaintext", "", "Listen beyond loopback without TLS, behind a proxy with it"},
            ranking.allow_plaintext);
  flags.Add({"--allow-onnx", "", "Run the ONNX models that are submitted"}, ranking.allow_onnx);
  flags.Add({"--episodes", "N", "That an agent plays on each task, for a new file. Default: 1024"},
            ranking.episodes, 1, kMaxEpisodes);
  flags.Add({"--threads", "N", "Threads that play an agent"}, ranking.threads, 1, kMaxThreads);
  flags.Add({"--max-file", "MIB", "The largest agent"}, ranking.limits.file_mebibytes, 1,
            kMaxAgentMebibytes);
  flags.Add({"--max-rate", "N", "The most submissions in a minute from one address"},
            ranking.limits.rate, 1, 100'000);
  flags.Add({"--max-queue", "N", "The most agents that wait or play"}, ranking.limits.queue, 0,
            1000);
  flags.Add({"--max-entries", "N", "The most on all boards"}, ranking.limits.entries, 1,
            10'000'000);
  flags.Add({"--max-seconds", "SECONDS", "The longest that an agent may play"}, ranking.max_seconds,
            0.01, 1e7);
  flags.Add({"--remove", "ID", "Only remove this entry, even while a server runs"}, options->remove,
            1, INT32_MAX);
  flags.Add(
      {"--backup", "FILE", "Only copy the database to this new file, even while a server runs"},
      options->backup);
  return [options] { return Rank(*options); };
}

}  // namespace xworld::cli
