#include "web/ranking/ranking.h"

#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/json.h"
#include "base/status.h"
#include "viewer/html.h"
#include "web/ranking/drivers.h"

namespace xworld::web {
namespace {

absl::StatusOr<Reply> AsJson(const auto& message) {
  XW_RETURN_IF_ERROR(message.status());
  return Reply::Json(*message);
}

absl::StatusOr<Submission> SubmittedDrive(Store& store, const ranking::Entry& entry) {
  if (entry.board() != kAgentsBoard) return store.Submitted(entry.id());
  return absl::NotFoundError("an agent's episodes cannot be watched, since their seeds are secret");
}

absl::Status AddEntries(Store& store, const Request& request, page::Showing& showing) {
  for (const char* key : {"entry", "beside"}) {
    if (request.Parameter(key).empty()) continue;
    XW_ASSIGN_OR_RETURN(const int64_t id, request.Number(key, 0));
    XW_ASSIGN_OR_RETURN(const ranking::Entry entry, store.Find(id));
    XW_ASSIGN_OR_RETURN(Submission drive, SubmittedDrive(store, entry));
    XW_RETURN_IF_ERROR(viewer::AddReplay(absl::StrCat("entry ", id, " on ", entry.board()),
                                         std::move(drive.file), 0, showing));
    showing.mutable_replays()->rbegin()->add_drivers(entry.name());
  }
  return absl::OkStatus();
}

absl::StatusOr<Reply> BoardReply(Store& store, std::string_view board, const Request& request) {
  XW_ASSIGN_OR_RETURN(const int64_t offset, request.Number("offset", 0));
  return AsJson(store.Board(board, offset));
}

void AddApi(const ranking::Info& info, Store& store, SubmissionIntake& intake, Server& server) {
  server.Get("/api/ranking", [&](const Request&) { return Reply::Json(info); });
  server.Get("/api/boards/agents",
             [&](const Request& request) { return BoardReply(store, kAgentsBoard, request); });
  server.Get(R"(/api/boards/drivers/(\w{1,64}))",
             [&](const Request& request) -> absl::StatusOr<Reply> {
               if (const absl::Status known = Preset(request.rest).status(); !known.ok()) {
                 return absl::NotFoundError(known.message());
               }
               const std::string preset = absl::AsciiStrToLower(request.rest);
               return BoardReply(store, absl::StrCat(kDriversBoards, preset), request);
             });
  server.Get(R"(/api/submissions/(\d{1,9}))",
             [&](const Request& request) { return AsJson(store.Find(std::stoi(request.rest))); });
  server.Get(R"(/api/submissions/(\d{1,9})/replay)",
             [&](const Request& request) -> absl::StatusOr<Reply> {
               XW_ASSIGN_OR_RETURN(const ranking::Entry entry, store.Find(std::stoi(request.rest)));
               XW_ASSIGN_OR_RETURN(Submission drive, SubmittedDrive(store, entry));
               return Reply{.type = "application/octet-stream", .body = std::move(drive.file)};
             });
  server.Post("/api/submissions", [&](const Request& request) -> absl::StatusOr<Reply> {
    XW_ASSIGN_OR_RETURN(const ranking::Entry entry, intake.Take(request));
    const int status = entry.state() == ranking::Entry::QUEUED ? 202 : 201;
    return Reply::Json(entry, entry.duplicate() ? 200 : status);
  });
}

}  // namespace

absl::Status ServeRanking(const RankingOptions& options,
                          absl::FunctionRef<void(const std::string&)> ready) {
  const bool needs_token = !options.limits.token.empty();
  XW_ASSIGN_OR_RETURN(const bool loopback, IsLoopback(options.address));
  if (!loopback && !needs_token) {
    return Invalid("beyond loopback, submitting needs a token; give --token-file or ",
                   "XWORLD_RANKING_TOKEN");
  }
  if (!loopback && options.tls.key.empty() && !options.allow_plaintext) {
    return Invalid("beyond loopback, the token needs TLS; give --tls-cert and --tls-key, or add ",
                   "--allow-plaintext behind a proxy that has TLS");
  }
  XW_ASSIGN_OR_RETURN(const std::string index, viewer::ReadPage("ranking"));
  XW_ASSIGN_OR_RETURN(const std::string player, viewer::ReadPage("player"));
  XW_ASSIGN_OR_RETURN(
      const std::unique_ptr<Store> store,
      Store::Open(options.database, options.episodes > 0 ? options.episodes : kDefaultEpisodes));
  if (options.episodes > 0 && options.episodes != store->episodes()) {
    return Invalid(options.database, " ranks agents on ", store->episodes(),
                   " episodes of each task, which --episodes cannot change");
  }
  ranking::Info info;
  for (const std::string_view preset : AllPresets()) info.add_presets(preset);
  info.set_episodes(store->episodes());
  info.set_needs_token(needs_token);
  info.set_allows_onnx(options.allow_onnx);

  Server server;
  Examiner examiner(*store, {.threads = options.threads, .allow_onnx = options.allow_onnx},
                    std::chrono::duration<double>(options.max_seconds));
  SubmissionIntake intake(options.limits, *store, examiner);
  AddApi(info, *store, intake, server);
  server.Get("/", [&](const Request&) { return Reply::Html(index); });
  server.Get("/play", [&](const Request& request) -> absl::StatusOr<Reply> {
    page::Showing showing;
    showing.set_home("The ranking");
    showing.set_takes_submissions(true);
    showing.set_needs_token(needs_token);
    XW_RETURN_IF_ERROR(AddEntries(*store, request, showing));
    return Reply::Html(viewer::PlayerPage(player, std::move(showing)));
  });
  // With a token, a site that poses as this one can only read what anyone may.
  const Audience audience = needs_token ? Audience::kAnyone : Audience::kThisMachine;
  XW_ASSIGN_OR_RETURN(const std::string url, server.Listen(options.address, audience, options.tls));
  ready(url);
  server.Run();
  return absl::OkStatus();
}

absl::StatusOr<ranking::Entry> Submit(Posting posting, const std::string& file,
                                      const std::string& name, const std::string& config) {
  posting.path = "/api/submissions?name=" + EscapeForQuery(name);
  if (!config.empty()) posting.path += "&config=" + EscapeForQuery(config);
  XW_ASSIGN_OR_RETURN(const Reply reply, Post(posting, file));
  ranking::Entry entry;
  if (reply.status < 300 && ParseJson(reply.body, entry).ok() && entry.id() > 0) return entry;
  ranking::Refusal refusal;
  if (ParseJson(reply.body, refusal).ok() && !refusal.error().empty()) {
    return Invalid("the ranking refuses it: ", refusal.error());
  }
  return Invalid(posting.url, " answers with HTTP status ", reply.status, ", and not as a ranking");
}

}  // namespace xworld::web
