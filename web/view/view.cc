#include "web/view/view.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "base/status.h"
#include "base/utf8.h"
#include "replay/format.h"
#include "rpc/explain/rerun.h"
#include "viewer/explanation.h"
#include "viewer/html.h"
#include "web/http.h"
#include "web/view/catalogue.h"
#include "web/view/listing.h"
#include "web/view/own_agents.h"

namespace xworld::web {
namespace {

constexpr size_t kMaxReportMebibytes = 256;

// A run's agent that drove a player.
struct Driver {
  std::string name;
  std::string fingerprint;
};

// There is one for each player, unless the replay is no run's.
std::vector<Driver> DriversOf(const FolderIndex& folder_index, const std::filesystem::path& path) {
  const auto found = folder_index.by_path.find(path.has_parent_path() ? path.parent_path() : ".");
  if (found == folder_index.by_path.end() || !found->second->run) return {};
  const IndexedFolder& indexed = *found->second;
  std::vector<Driver> drivers;
  for (const IndexedFolder::File& file : std::ranges::equal_range(
           indexed.files, path.filename().string(), {}, &IndexedFolder::File::name)) {
    for (const auto& player : file.players) {
      drivers.push_back({indexed.Agent(player.agent),
                         player.agent < 0 ? "" : indexed.run->fingerprints[player.agent]});
    }
  }
  return drivers;
}

// Fills the player's page with what a request asks for.
class PlayerPages {
 public:
  PlayerPages(const ConfinedPath& root, Catalogue& catalogue, bool allow_onnx)
      : root_(root), catalogue_(catalogue), host_({.allow_onnx = allow_onnx}) {}

  absl::StatusOr<page::Showing> ShowingFor(const Request& request) {
    page::Showing showing;
    showing.set_home("All episodes");
    for (const auto& [key, players_key] :
         {std::pair{"path", "player"}, {"beside", "beside_player"}}) {
      const std::string path = request.Parameter(key);
      if (path.empty()) continue;
      XW_ASSIGN_OR_RETURN(const int64_t player, request.Number(players_key, 0));
      XW_RETURN_IF_ERROR(Within(path, Show(path, player, showing)));
    }
    return showing;
  }

 private:
  absl::Status Show(const std::string& path, int64_t player, page::Showing& showing) {
    if (!absl::EndsWithIgnoreCase(path, kReplayExtension)) {
      return absl::NotFoundError("it is no replay");
    }
    XW_ASSIGN_OR_RETURN(const std::string file, root_.Read(path, kMaxReplayMebibytes));
    XW_RETURN_IF_ERROR(viewer::AddReplay(path, file, player, showing));
    page::Showing::Replay& shown = *showing.mutable_replays()->rbegin();
    const std::vector<Driver> drivers = DriversOf(*catalogue_.Get(), path);
    for (const Driver& driver : drivers) shown.add_drivers(AsUtf8(driver.name));

    // The page says by itself if the replay does not verify.
    const absl::StatusOr<Replay> replay = ParseVerified(file);
    if (!replay.ok()) return absl::OkStatus();
    if (const absl::Status added = viewer::AddCrash(*replay, host_, shown); !added.ok()) {
      shown.set_why_unexplained(AsUtf8(added.message()));
      return absl::OkStatus();
    }
    const auto explain = [&](const std::string& name, const absl::StatusOr<NamedAgent>& named) {
      const absl::Status status =
          named.ok() ? viewer::AddExplanation(name, named->agent, *replay, host_, shown)
                     : named.status();
      shown.set_why_unexplained(AsUtf8(Within(name, status).message()));
    };
    if (player < std::ssize(drivers)) {
      const auto& [name, fingerprint] = drivers[player];
      explain(name, AgentOfRun(name, fingerprint));
    } else if (const auto policy = AgentOfTraining(root_, path); policy && player == 0) {
      explain(policy->name, *policy);
    }
    return absl::OkStatus();
  }

  const ConfinedPath& root_;
  Catalogue& catalogue_;
  Host host_;
};

}  // namespace

absl::Status ServeView(const std::string& folder, const std::string& address, bool allow_onnx,
                       absl::FunctionRef<void(const std::string&)> ready) {
  XW_ASSIGN_OR_RETURN(const ConfinedPath root, ConfinedPath::Root(folder));
  XW_ASSIGN_OR_RETURN(const bool loopback, IsLoopback(address));
  if (!loopback) {
    return Invalid("view has no TLS, so it listens only on loopback, which ", address,
                   " is not; forward its port with ssh -L");
  }
  XW_ASSIGN_OR_RETURN(const std::string index, viewer::ReadPage("view"));
  XW_ASSIGN_OR_RETURN(const std::string player, viewer::ReadPage("player"));
  const std::string name = AsUtf8(std::filesystem::canonical(folder).string());

  Server server;
  Catalogue catalogue(root);
  PlayerPages pages(root, catalogue, allow_onnx);
  server.Get("/", [&](const Request&) { return Reply::Html(index); });
  server.Get("/api/episodes", [&](const Request& request) -> absl::StatusOr<Reply> {
    XW_ASSIGN_OR_RETURN(Listing listing, List(*catalogue.Get(), request));
    listing.set_folder(name);
    return Reply::Json(listing);
  });
  server.Get("/play", [&](const Request& request) -> absl::StatusOr<Reply> {
    XW_ASSIGN_OR_RETURN(page::Showing showing, pages.ShowingFor(request));
    return Reply::Html(viewer::PlayerPage(player, std::move(showing)));
  });
  server.Get("/report", [&](const Request& request) -> absl::StatusOr<Reply> {
    XW_ASSIGN_OR_RETURN(std::string page,
                        root.Read(request.Parameter("run") + "/report.html", kMaxReportMebibytes));
    return Reply{.body = std::move(page), .foreign = true};
  });
  XW_ASSIGN_OR_RETURN(const std::string url, server.Listen(address, Audience::kOwner));
  ready(url);
  server.Run();
  return absl::OkStatus();
}

}  // namespace xworld::web
