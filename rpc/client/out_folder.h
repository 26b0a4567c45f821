// The folder that a job's files go into. Nothing outside it is read or written for the server.

#ifndef XWORLD_RPC_CLIENT_OUT_FOLDER_H_
#define XWORLD_RPC_CLIENT_OUT_FOLDER_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "base/file.h"
#include "rpc/job.pb.h"

namespace xworld {

class OutFolder {
 public:
  // Makes the folder, and keeps other runs out of it. Unless `resume` is set, it must be empty.
  static absl::StatusOr<std::unique_ptr<OutFolder>> Open(const std::string& path, bool resume);
  OutFolder(const OutFolder&) = delete;
  OutFolder& operator=(const OutFolder&) = delete;

  // A folder that was made for nothing is removed again.
  ~OutFolder();

  absl::Status Apply(const v1::FileChange& change);

  // Answers an update's question about files, if it has one, with about `max_bytes` at most.
  absl::Status Answer(const v1::JobUpdate& update, size_t max_bytes,
                      v1::ContinueJobRequest& call) const;

 private:
  OutFolder(std::filesystem::path path, FolderLock lock, bool made)
      : path_(std::move(path)), lock_(std::move(lock)), made_(made) {}

  absl::Status CheckInside(const std::filesystem::path& path) const;

  const std::filesystem::path path_;
  const FolderLock lock_;
  const bool made_;
  std::set<std::string> folders_;  // These exist, and have been swept.
  std::optional<PartialFile> arriving_;
};

}  // namespace xworld

#endif  // XWORLD_RPC_CLIENT_OUT_FOLDER_H_
