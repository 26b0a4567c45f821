#include "rpc/client/out_folder.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/utf8.h"
#include "eval/run/file_source.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;

// A folder of runs may hold much else, which is none of the server's business. Python's client has
// the same list.
bool IsFileOfRun(const fs::path& path) {
  constexpr std::string_view kNames[] = {
      "plan.json", "report.json",   "report.html",   "episodes.csv", "races.csv",
      "sweep.csv", "scenarios.csv", "training.json", "resume.xwt",   "policy.xww"};
  const std::string name = absl::AsciiStrToLower(path.filename().string());
  return std::ranges::count(kNames, name) > 0 || name.ends_with(".xwr") || name.ends_with(".xwp");
}

v1::FoundFile ReadPiece(const std::string& path, uint64_t offset, size_t max_bytes) {
  v1::FoundFile found;
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  std::string& data = *found.mutable_data();
  data.resize(error ? 0 : std::min<uint64_t>(size - std::min(offset, size), max_bytes));
  file.seekg(static_cast<std::streamoff>(offset)).read(data.data(), std::ssize(data));
  found.set_absent(error == std::errc::no_such_file_or_directory);
  if (!file) found.set_problem(error ? error.message() : std::strerror(errno));
  found.set_more(file && offset + data.size() < size);
  return found;
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutFolder>> OutFolder::Open(const std::string& path, bool resume) {
  std::error_code error;
  const bool existed = fs::exists(path, error);
  XW_RETURN_IF_ERROR(MakeFolders(path));
  XW_ASSIGN_OR_RETURN(FolderLock lock, LockFolder(path));
  SweepPartialFiles(path);
  if (!resume && !fs::is_empty(path, error)) {
    return absl::AlreadyExistsError(
        path + " is not empty; choose another --out, or add --resume to go on with its run");
  }
  return std::unique_ptr<OutFolder>(new OutFolder(path, std::move(lock), !existed));
}

OutFolder::~OutFolder() {
  if (made_) rmdir(path_.c_str());
}

absl::Status OutFolder::CheckInside(const fs::path& path) const {
  const fs::path rest = path.lexically_relative(path_);
  const bool climbs =
      std::ranges::count(rest, "..") > 0 || path.string().find('\0') != std::string::npos;
  if (!rest.empty() && !climbs) return absl::OkStatus();
  return absl::PermissionDeniedError("the server named " + path.string() +
                                     ", which is outside --out");
}

absl::Status OutFolder::Apply(const v1::FileChange& change) {
  const fs::path path = change.path();
  XW_RETURN_IF_ERROR(CheckInside(path));
  if (std::error_code ignored; change.remove()) {
    fs::remove(path, ignored);  // What cannot be removed does no harm.
    return absl::OkStatus();
  }
  if (folders_.insert(path.parent_path()).second) {
    XW_RETURN_IF_ERROR(MakeFolders(path.parent_path()));
    SweepPartialFiles(path.parent_path());
  }
  if (!arriving_) XW_RETURN_IF_ERROR(arriving_.emplace(path).Open());
  XW_RETURN_IF_ERROR(arriving_->Write(change.data()));
  if (change.more()) return absl::OkStatus();
  XW_RETURN_IF_ERROR(arriving_->Commit({.replace = !change.is_new(), .sync = change.sync()}));
  arriving_.reset();
  return absl::OkStatus();
}

absl::Status OutFolder::Answer(const v1::JobUpdate& update, size_t max_bytes,
                               v1::ContinueJobRequest& call) const {
  if (update.has_list()) {
    XW_RETURN_IF_ERROR(CheckInside(update.list()));
    const absl::StatusOr<std::vector<FileSource::Entry>> entries = Disk().List(update.list());
    if (!entries.ok()) {
      v1::FoundFile& failure = *call.add_found();
      failure.set_absent(absl::IsNotFound(entries.status()));
      failure.set_problem(AsUtf8(entries.status().message()));
      return absl::OkStatus();
    }
    for (const FileSource::Entry& entry : *entries) {
      v1::FoundFile& found = *call.add_found();
      found.set_name(entry.name);
      found.set_is_folder(entry.is_folder);
    }
  }
  for (uint64_t offset = update.read().offset(); const std::string& path : update.read().paths()) {
    XW_RETURN_IF_ERROR(CheckInside(path));
    if (!IsFileOfRun(path)) {
      return absl::PermissionDeniedError("the server asked for " + path +
                                         ", which is no file of a run");
    }
    const v1::FoundFile& found = *call.add_found() =
        ReadPiece(path, std::exchange(offset, 0), max_bytes);
    max_bytes -= found.data().size();
    if (found.more() || max_bytes == 0) break;
  }
  return absl::OkStatus();
}

}  // namespace xworld
