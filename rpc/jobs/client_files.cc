#include "rpc/jobs/client_files.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "base/status.h"

namespace xworld {
namespace {

constexpr size_t kPieceBytes = 1 << 20;
constexpr size_t kPathsAtOnce = 4096;
constexpr int64_t kCopiesOfFile = 3;  // It grows, and it is parsed.

absl::Status StatusOf(const v1::FoundFile& file, std::string_view verb) {
  if (!file.absent() && file.problem().empty()) return absl::OkStatus();
  return {file.absent() ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition,
          absl::StrCat("cannot ", verb,
                       " it: ", file.absent() ? "No such file or directory" : file.problem())};
}

}  // namespace

absl::StatusOr<std::vector<FileSource::Entry>> ClientFiles::List(const std::string& folder) {
  v1::JobUpdate question;
  question.set_list(folder);
  const v1::ContinueJobRequest answer = client_.Ask(std::move(question));
  std::vector<Entry> entries;
  for (const v1::FoundFile& found : answer.found()) {
    XW_RETURN_IF_ERROR(StatusOf(found, "list"));
    entries.push_back({found.name(), found.is_folder()});
  }
  return entries;
}

void ClientFiles::Expect(std::span<const std::string> paths) {
  arrived_.clear();
  expected_.assign(paths.begin(), paths.end());
}

v1::FoundFile ClientFiles::NextPiece(size_t offset) {
  if (arrived_.empty()) {
    v1::JobUpdate question;
    v1::JobUpdate::Read& read = *question.mutable_read();
    const auto count = static_cast<int>(std::min(expected_.size(), kPathsAtOnce));
    read.mutable_paths()->Add(expected_.begin(), expected_.begin() + count);
    read.set_offset(offset);
    v1::ContinueJobRequest answer = client_.Ask(std::move(question));
    if (answer.found().empty()) answer.add_found()->set_absent(true);
    for (int i = 0; i < std::min(answer.found_size(), count); ++i) {
      if (arrived_.emplace_back(std::move(*answer.mutable_found(i))).more()) break;
    }
  }
  v1::FoundFile piece = std::move(arrived_.front());
  arrived_.pop_front();
  return piece;
}

absl::StatusOr<std::string> ClientFiles::Read(const std::string& path, size_t max_mebibytes) {
  if (expected_.empty() || expected_.front() != path) Expect({&path, 1});
  const absl::Cleanup next = [this] { expected_.pop_front(); };
  memory_.clear();
  std::string data;
  for (bool more = true; more;) {
    const v1::FoundFile piece = NextPiece(data.size());
    XW_RETURN_IF_ERROR(StatusOf(piece, "read"));
    if (data.size() + piece.data().size() > max_mebibytes << 20) {
      return Invalid("the file is over the ", max_mebibytes, " MiB limit");
    }
    XW_ASSIGN_OR_RETURN(memory_.emplace_back(),
                        host_.Reserve({.bytes = kCopiesOfFile * std::ssize(piece.data())}));
    data += piece.data();
    more = piece.more();
  }
  return data;
}

void ClientFiles::Write(const std::string& path, std::string_view data, FileFlags flags) {
  Expect({});  // What has arrived may be out of date now.
  do {
    v1::JobUpdate update;
    v1::FileChange& piece = *update.add_files();
    piece.set_path(path);
    piece.set_sync(flags.sync);
    piece.set_is_new(flags.is_new);
    piece.set_data(data.substr(0, kPieceBytes));
    data.remove_prefix(piece.data().size());
    piece.set_more(!data.empty());
    client_.Tell(std::move(update));
  } while (!data.empty());
}

void ClientFiles::Write(const std::filesystem::path& folder, std::span<const Document::File> files,
                        bool sync) {
  for (const Document::File& file : files) Write(folder / file.name, file.data, {.sync = sync});
}

void ClientFiles::Remove(const std::string& path) {
  Expect({});
  v1::JobUpdate update;
  v1::FileChange& removal = *update.add_files();
  removal.set_path(path);
  removal.set_remove(true);
  client_.Tell(std::move(update));
}

}  // namespace xworld
