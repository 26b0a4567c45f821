// The files of a job's client, which the job reads and writes through it.

#ifndef XWORLD_RPC_JOBS_CLIENT_FILES_H_
#define XWORLD_RPC_JOBS_CLIENT_FILES_H_

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "eval/report/document.h"
#include "eval/run/file_source.h"
#include "rpc/jobs/job.h"

namespace xworld {

// These are the flags of a FileChange in rpc/job.proto.
struct FileFlags {
  bool sync = false;
  bool is_new = false;
};

class ClientFiles final : public FileSource {
 public:
  ClientFiles(JobClient& client, Host& host) : client_(client), host_(host) {}

  absl::StatusOr<std::vector<Entry>> List(const std::string& folder) override;
  absl::StatusOr<std::string> Read(const std::string& path, size_t max_mebibytes) override;
  void Expect(std::span<const std::string> paths) override;

  void Write(const std::string& path, std::string_view data, FileFlags flags = {});
  void Write(const std::filesystem::path& folder, std::span<const Document::File> files,
             bool sync = true);
  void Remove(const std::string& path);

 private:
  // Gets the next piece of the first file that is expected, and perhaps some later files.
  v1::FoundFile NextPiece(size_t offset);

  JobClient& client_;
  Host& host_;
  std::deque<std::string> expected_;
  std::deque<v1::FoundFile> arrived_;  // These belong to the first of the expected files.
  std::vector<Quota::Share> memory_;   // This is for the last file that was read.
};

}  // namespace xworld

#endif  // XWORLD_RPC_JOBS_CLIENT_FILES_H_
