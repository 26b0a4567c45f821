// The folder that `xworld eval --out` writes (docs/formats.md).

#ifndef XWORLD_EVAL_RUN_FOLDER_H_
#define XWORLD_EVAL_RUN_FOLDER_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "eval/report.pb.h"

namespace xworld {

// With every field, under its name in the .proto file.
std::string ToJson(const google::protobuf::Message& message);

// Makes the folder, and refuses one that holds anything or cannot be written to.
absl::Status PrepareRunFolder(const std::filesystem::path& folder);

// Never replaces a file.
absl::Status WriteRun(const std::filesystem::path& folder, const v1::Report& report);

absl::StatusOr<v1::Report> ReadRun(const std::filesystem::path& folder);

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_FOLDER_H_
