#include "web/ranking/store.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/functional/overload.h"
#include "absl/strings/numbers.h"
#include "base/file.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/status.h"
#include "eval/run/plan.h"
#include "rpc/access/certificate.h"
#include "rpc/access/private_file.h"

namespace xworld::web {
namespace {

constexpr int kApplicationId = 0x58575231;  // "XWR1"
constexpr int kVersion = 1;
constexpr int kBusyMilliseconds = 5000;

// A state is its number in the proto. The file comes last, so that reading a board never touches
// it.
constexpr const char* kSchema[] = {
    "CREATE TABLE settings (seed TEXT NOT NULL, episodes INTEGER NOT NULL) STRICT",
    "CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, sha256 BLOB NOT NULL UNIQUE, "
    "board TEXT NOT NULL, state INTEGER NOT NULL, score REAL NOT NULL, json TEXT NOT NULL, "
    "config BLOB NOT NULL, file BLOB NOT NULL) STRICT",
    "CREATE INDEX boards ON entries (state, board, score DESC)"};

absl::Status NoEntry() { return absl::NotFoundError("there is no such entry"); }

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& path,
                                                   std::optional<int> episodes) {
  // It holds the secret seed, so only its owner may read it.
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC | (episodes ? O_CREAT : 0), 0600);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot open " + path);
  close(file);
  std::unique_ptr<Store> store(new Store(std::filesystem::absolute(path)));
  XW_RETURN_IF_ERROR(Within(path, store->Prepare(episodes)));
  return store;
}

Store::~Store() { sqlite3_close(database_); }

absl::Status Store::Prepare(std::optional<int> episodes) {
  sqlite3_open_v2(path_.c_str(), &database_, SQLITE_OPEN_READWRITE, nullptr);
  sqlite3_busy_timeout(database_, kBusyMilliseconds);
  XW_RETURN_IF_ERROR(Run("PRAGMA synchronous = EXTRA").status());
  XW_RETURN_IF_ERROR(Run("PRAGMA secure_delete = ON").status());
  XW_RETURN_IF_ERROR(Run("BEGIN IMMEDIATE").status());
  XW_ASSIGN_OR_RETURN(const int64_t tables, Number("SELECT count(*) FROM sqlite_schema"));
  if (tables == 0 && episodes) {
    for (const char* statement : kSchema) XW_RETURN_IF_ERROR(Run(statement).status());
    XW_RETURN_IF_ERROR(Run(absl::StrCat("PRAGMA application_id = ", kApplicationId)).status());
    XW_RETURN_IF_ERROR(Run(absl::StrCat("PRAGMA user_version = ", kVersion)).status());
    const std::string seed = NewSecret().substr(0, 16);
    XW_RETURN_IF_ERROR(
        Run("INSERT INTO settings VALUES (?, ?)", {seed, int64_t{*episodes}}).status());
  }
  XW_ASSIGN_OR_RETURN(const int64_t application, Number("PRAGMA application_id"));
  if (application != kApplicationId) return Invalid("it is not a ranking's database");
  XW_ASSIGN_OR_RETURN(const int64_t version, Number("PRAGMA user_version"));
  if (version > kVersion) {
    return Invalid("its format ", version, " is newer than this release's; upgrade XWorld");
  }
  XW_ASSIGN_OR_RETURN(const Rows settings, Run("SELECT seed, episodes FROM settings"));
  if (settings.size() != 1 || !absl::SimpleHexAtoi(settings[0][0], &seed_) ||
      !absl::SimpleAtoi(settings[0][1], &episodes_) || episodes_ < 1 || episodes_ > kMaxEpisodes) {
    return Invalid("its settings are damaged");
  }
  KeepPrivate(path_);
  return Run("COMMIT").status();
}

absl::Status Store::BackUp(const std::string& path) {
  const PrivateUmask private_files;
  PartialFile copy(std::filesystem::absolute(path));
  XW_RETURN_IF_ERROR(copy.Open());
  XW_RETURN_IF_ERROR(Run("VACUUM INTO ?", {copy.name()}).status());
  return copy.Commit({});
}

absl::StatusOr<Store::Rows> Store::Run(const std::string& sql, const std::vector<Value>& values) {
  const std::scoped_lock lock(mutex_);
  sqlite3_stmt* statement = nullptr;
  int code = sqlite3_prepare_v2(database_, sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                         sqlite3_finalize);
  for (int i = 1; code == SQLITE_OK && i <= std::ssize(values); ++i) {
    code = std::visit(
        absl::Overload{[&](int64_t number) { return sqlite3_bind_int64(statement, i, number); },
                       [&](double number) { return sqlite3_bind_double(statement, i, number); },
                       [&](std::string_view text) {
                         return sqlite3_bind_text64(statement, i, text.data(), text.size(), nullptr,
                                                    SQLITE_UTF8);
                       },
                       [&](Blob blob) {
                         return sqlite3_bind_blob64(statement, i, blob.bytes.data(),
                                                    blob.bytes.size(), nullptr);
                       }},
        values[i - 1]);
  }
  Rows rows;
  while ((code == SQLITE_OK || code == SQLITE_ROW) &&
         (code = sqlite3_step(statement)) == SQLITE_ROW) {
    std::vector<std::string>& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, i));
      row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement, i));
    }
  }
  if (code == SQLITE_DONE) return rows;
  return absl::UnavailableError(absl::StrCat("the database fails: ", sqlite3_errmsg(database_)));
}

absl::StatusOr<int64_t> Store::Number(const std::string& sql, const std::vector<Value>& values) {
  XW_ASSIGN_OR_RETURN(const Rows rows, Run(sql, values));
  return rows.empty() ? absl::StatusOr<int64_t>(NoEntry()) : std::stoll(rows[0][0]);
}

absl::StatusOr<std::vector<ranking::Entry>> Store::Select(std::string_view clauses,
                                                          const std::vector<Value>& values) {
  constexpr char kColumns[] =
      "SELECT id, json, 1 + (SELECT count(*) FROM entries AS better WHERE better.state = 0 AND "
      "better.board = entries.board AND better.score > entries.score) FROM entries WHERE ";
  XW_ASSIGN_OR_RETURN(const Rows rows, Run(absl::StrCat(kColumns, clauses), values));
  std::vector<ranking::Entry> entries;
  for (const std::vector<std::string>& row : rows) {
    ranking::Entry& entry = entries.emplace_back();
    if (!ParseJson(row[1], entry).ok()) {
      return absl::DataLossError("entry " + row[0] + " is damaged");
    }
    entry.set_id(std::stoi(row[0]));
    entry.set_rank(entry.state() == ranking::Entry::RANKED ? std::stoi(row[2]) : 0);
  }
  return entries;
}

absl::StatusOr<ranking::Entry> Store::SelectOne(std::string_view clauses,
                                                const std::vector<Value>& values) {
  XW_ASSIGN_OR_RETURN(const std::vector<ranking::Entry> entries, Select(clauses, values));
  if (entries.empty()) return NoEntry();
  return entries[0];
}

absl::StatusOr<ranking::Entry> Store::Find(int64_t id) { return SelectOne("id = ?", {id}); }

absl::StatusOr<ranking::Entry> Store::FindFile(std::string_view file) {
  return SelectOne("sha256 = ?", {Blob{Sha256(file)}});
}

absl::StatusOr<ranking::Entry> Store::FirstQueued() {
  return SelectOne("state = ? ORDER BY id LIMIT 1", {int64_t{ranking::Entry::QUEUED}});
}

absl::StatusOr<Submission> Store::Submitted(int64_t id) {
  XW_ASSIGN_OR_RETURN(Rows rows, Run("SELECT file, config FROM entries WHERE id = ?", {id}));
  if (rows.empty()) return NoEntry();
  return Submission{std::move(rows[0][0]), std::move(rows[0][1])};
}

absl::StatusOr<ranking::Board> Store::Board(std::string_view board, int64_t offset) {
  ranking::Board found;
  const auto add = [this](auto& list, std::string_view clauses, const std::vector<Value>& values) {
    const absl::StatusOr<std::vector<ranking::Entry>> entries = Select(clauses, values);
    if (entries.ok()) list.Add(entries->begin(), entries->end());
    return entries.status();
  };
  XW_RETURN_IF_ERROR(add(*found.mutable_entries(),
                         "state = 0 AND board = ? ORDER BY score DESC, id LIMIT 100 OFFSET ?",
                         {board, offset}));
  XW_ASSIGN_OR_RETURN(
      const int64_t total,
      Number("SELECT count(*) FROM entries WHERE state = 0 AND board = ?", {board}));
  found.set_total(static_cast<int>(total));
  XW_RETURN_IF_ERROR(
      add(*found.mutable_unranked(), "state = 1 AND board = ? ORDER BY id", {board}));
  XW_RETURN_IF_ERROR(
      add(*found.mutable_unranked(), "state = 2 AND board = ? ORDER BY id DESC LIMIT 10", {board}));
  return found;
}

absl::StatusOr<int64_t> Store::Count(std::optional<ranking::Entry::State> state) {
  if (!state) return Number("SELECT count(*) FROM entries");
  return Number("SELECT count(*) FROM entries WHERE state = ?", {int64_t{*state}});
}

absl::StatusOr<ranking::Entry> Store::Add(const ranking::Entry& entry,
                                          const Submission& submission) {
  XW_ASSIGN_OR_RETURN(
      const int64_t id,
      Number("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
             {Blob{Sha256(submission.file)}, entry.board(), int64_t{entry.state()}, entry.score(),
              ToJson(entry), Blob{submission.config}, Blob{submission.file}}));
  return Find(id);
}

absl::Status Store::Finish(const ranking::Entry& entry) {
  return Run("UPDATE entries SET state = ?, score = ?, json = ?, file = x'' WHERE id = ?",
             {int64_t{entry.state()}, entry.score(), ToJson(entry), int64_t{entry.id()}})
      .status();
}

absl::Status Store::Remove(int64_t id) {
  return Number("DELETE FROM entries WHERE id = ? RETURNING id", {id}).status();
}

}  // namespace xworld::web
