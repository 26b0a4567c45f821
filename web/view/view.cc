#include "web/view/view.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "base/status.h"
#include "base/utf8.h"
#include "replay/format.h"
#include "viewer/html.h"
#include "web/http.h"
#include "web/view/catalogue.h"
#include "web/view/listing.h"

namespace xworld::web {
namespace {

constexpr size_t kMaxReportMebibytes = 256;

void NameDrivers(const FolderIndex& folder_index, const std::filesystem::path& path,
                 page::Showing::Replay& shown) {
  const auto found = folder_index.by_path.find(path.has_parent_path() ? path.parent_path() : ".");
  if (found == folder_index.by_path.end() || !found->second->run) return;
  const IndexedFolder& indexed = *found->second;
  for (const IndexedFolder::File& file : std::ranges::equal_range(
           indexed.files, path.filename().string(), {}, &IndexedFolder::File::name)) {
    for (const auto& player : file.players) shown.add_drivers(AsUtf8(indexed.Agent(player.agent)));
  }
}

absl::Status Show(const ConfinedPath& root, const std::string& path, int64_t player,
                  page::Showing& showing) {
  if (!absl::EndsWithIgnoreCase(path, kReplayExtension)) {
    return absl::NotFoundError("it is no replay");
  }
  XW_ASSIGN_OR_RETURN(std::string file, root.Read(path, kMaxReplayMebibytes));
  return viewer::AddReplay(path, std::move(file), player, showing);
}

absl::StatusOr<page::Showing> ShowingFor(const Request& request, const ConfinedPath& root,
                                         Catalogue& catalogue) {
  page::Showing showing;
  showing.set_home("All episodes");
  for (const auto& [key, players_key] :
       {std::pair{"path", "player"}, {"beside", "beside_player"}}) {
    const std::string path = request.Parameter(key);
    if (path.empty()) continue;
    XW_ASSIGN_OR_RETURN(const int64_t player, request.Number(players_key, 0));
    XW_RETURN_IF_ERROR(Within(path, Show(root, path, player, showing)));
    NameDrivers(*catalogue.Get(), path, *showing.mutable_replays()->rbegin());
  }
  return showing;
}

}  // namespace

absl::Status ServeView(const std::string& folder, const std::string& address,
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
  server.Get("/", [&](const Request&) { return Reply::Html(index); });
  server.Get("/api/episodes", [&](const Request& request) -> absl::StatusOr<Reply> {
    XW_ASSIGN_OR_RETURN(Listing listing, List(*catalogue.Get(), request));
    listing.set_folder(name);
    return Reply::Json(listing);
  });
  server.Get("/play", [&](const Request& request) -> absl::StatusOr<Reply> {
    XW_ASSIGN_OR_RETURN(page::Showing showing, ShowingFor(request, root, catalogue));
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
