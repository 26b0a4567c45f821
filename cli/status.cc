// xworld status

#include <cmath>
#include <cstdint>
#include <iostream>
#include <memory>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status.h"
#include "base/table.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/server_flags.h"

namespace xworld::cli {
namespace {

struct Options {
  ServerChoice server = {.address = kDefaultAddress};
  bool json = false;
  int64_t free = 0;
};

constexpr double kMebibyte = 1 << 20;

absl::Status Free(Endpoint endpoint, uint32_t number) {
  endpoint.transport = Transport::kUnary;  // It then works when all streams are taken.
  v1::Request request;
  request.mutable_free()->set_number(number);
  return Connect(endpoint)->Call(request).status();
}

std::string HostedTable(const v1::ServerStatus& status) {
  Table table = {{"number", "kind", "games", "MiB", "seconds old"}};
  for (const v1::ServerStatus::Hosted& hosted : status.hosted()) {
    table.push_back({std::to_string(hosted.number()), hosted.kind(), Grouped(hosted.games()),
                     Grouped(std::ceil(hosted.reserved_bytes() / kMebibyte)),
                     Grouped(hosted.age_seconds())});
  }
  return AsText(std::move(table));
}

absl::Status ShowStatus(const Options& options) {
  if (options.server.address.empty()) return Invalid("--address is empty");
  XW_ASSIGN_OR_RETURN(const Dialled server, Dial(options.server));
  if (options.free > 0) XW_RETURN_IF_ERROR(Free(server.endpoint, options.free));
  XW_ASSIGN_OR_RETURN(const v1::ServerStatus status, AskStatus(server.endpoint));
  if (options.json) {
    PrintJson(status);
    return absl::OkStatus();
  }
  std::cout << absl::StrFormat(
      "server     XWorld %s at %s, %s for %s seconds\n"
      "engine     %d threads on %s\n"
      "batches    %s of %s\n"
      "games      %s of %s\n"
      "steps      %s a second, and %s in all\n"
      "memory     %s of %s MiB set aside, and %s MiB in RAM\n"
      "renderers  %s\n",
      status.version(), options.server.address, status.draining() ? "draining; up" : "up",
      Grouped(status.uptime_seconds()), status.threads(), status.simd_target(),
      Grouped(status.batches()), Grouped(status.max_batches()), Grouped(status.games()),
      Grouped(status.max_games()), Grouped(status.steps_per_second()), Grouped(status.steps()),
      Grouped(status.reserved_bytes() / kMebibyte),
      Grouped(status.max_reserved_bytes() / kMebibyte),
      Grouped(status.resident_bytes() / kMebibyte),
      status.renderers().empty() ? "none in use" : absl::StrJoin(status.renderers(), "; "));
  if (!status.hosted().empty()) std::cout << "\n" << HostedTable(status);
  return absl::OkStatus();
}

}  // namespace

Run DefineStatus(Flags& flags) {
  const auto options = std::make_shared<Options>();
  AddServerFlags(flags, options->server, "The server to ask");
  flags.Add({"--free", "N", "First end the batch or job that has this number in the list"},
            options->free, 1, UINT32_MAX);
  flags.AddJson(options->json);
  return [options] { return ShowStatus(*options); };
}

}  // namespace xworld::cli
