#include "agents/onnx/model.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "agents/onnx/model.pb.h"
#include "base/status.h"

namespace xworld {
namespace {

namespace fs = std::filesystem;
using Tensor = v1::OnnxModel::Tensor;

absl::StatusOr<std::vector<Tensor*>> ExternalTensors(std::string_view file, v1::OnnxModel& model) {
  if (!model.ParseFromString(file)) return Invalid("the ONNX model is damaged");
  std::vector<Tensor*> found;
  for (std::vector<google::protobuf::Message*> open = {&model}; !open.empty();) {
    google::protobuf::Message* message = open.back();
    open.pop_back();
    if (auto* tensor = google::protobuf::DynamicCastMessage<Tensor>(message)) {
      if (tensor->data_location() != 0) found.push_back(tensor);
      continue;
    }
    const google::protobuf::Reflection& reflection = *message->GetReflection();
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    reflection.ListFields(*message, &fields);
    for (const google::protobuf::FieldDescriptor* field : fields) {
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) open.push_back(reflection.MutableMessage(message, field));
      for (int i = 0; field->is_repeated() && i < reflection.FieldSize(*message, field); ++i) {
        open.push_back(reflection.MutableRepeatedMessage(message, field, i));
      }
    }
  }
  return found;
}

std::map<std::string, std::string> Entries(const Tensor& tensor) {
  std::map<std::string, std::string> entries;
  for (const Tensor::Entry& entry : tensor.external_data()) entries[entry.key()] = entry.value();
  return entries;
}

std::string Quoted(std::string_view name) {
  return absl::StrCat("'", absl::Utf8SafeCEscape(name.substr(0, 200)), "'");
}

// The data lies beside the model's real file, or else beside the link that leads to that.
absl::StatusOr<fs::path> FindData(const std::string& location, const fs::path& model) {
  std::error_code ignored;
  fs::path path;
  for (const fs::path& folder : {fs::canonical(model, ignored).parent_path(),
                                 fs::canonical(fs::absolute(model).parent_path(), ignored)}) {
    if (folder.empty()) return Invalid("the model names other files, but lies in no folder");
    path = (folder / location).lexically_normal();
    if (std::ranges::mismatch(folder, path).in1 != folder.end()) {
      return Invalid("the model names the file ", Quoted(location),
                     ", which is outside its own folder");
    }
    if (fs::exists(path, ignored)) break;
  }
  return path;
}

absl::StatusOr<std::string> ReadData(const Tensor& tensor, const fs::path& model, uint64_t room) {
  std::map<std::string, std::string> entries = Entries(tensor);
  const std::string name = Quoted(entries["location"]);
  XW_ASSIGN_OR_RETURN(const fs::path path, FindData(entries["location"], model));
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);  // Only a regular file has one.
  if (error) return Invalid("cannot read the model's file ", name, ": ", error.message());
  uint64_t offset = 0;
  bool valid = !entries.contains("offset") || absl::SimpleAtoi(entries["offset"], &offset);
  uint64_t length = size - offset;
  valid &= !entries.contains("length") || absl::SimpleAtoi(entries["length"], &length);
  if (!valid || offset > size || length > size - offset) {
    return Invalid("the model's file ", name, " lacks the data that the model names");
  }
  if (length > room) return absl::OutOfRangeError("");
  std::string data(length, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(offset)).read(data.data(), std::ssize(data))) {
    return Invalid("cannot read the model's file ", name);
  }
  return data;
}

}  // namespace

absl::StatusOr<std::string> WithItsData(std::string model, const std::string& path,
                                        size_t max_mebibytes) {
  v1::OnnxModel parsed;
  XW_ASSIGN_OR_RETURN(const std::vector<Tensor*> tensors, ExternalTensors(model, parsed));
  if (tensors.empty()) return model;
  uint64_t room = (max_mebibytes << 20) - model.size();
  for (Tensor* tensor : tensors) {
    absl::StatusOr<std::string> data = ReadData(*tensor, path, room);
    if (absl::IsOutOfRange(data.status())) {
      return Invalid("with its data the model is over the ", max_mebibytes, " MiB limit");
    }
    XW_RETURN_IF_ERROR(data.status());
    room -= data->size();
    tensor->set_raw_data(*std::move(data));
    tensor->clear_external_data();
    tensor->clear_data_location();
  }
  return parsed.SerializeAsString();
}

absl::Status CheckHoldsItsData(std::string_view model) {
  v1::OnnxModel parsed;
  XW_ASSIGN_OR_RETURN(const std::vector<Tensor*> tensors, ExternalTensors(model, parsed));
  if (tensors.empty()) return absl::OkStatus();
  return Invalid("the model names the file ", Quoted(Entries(*tensors[0])["location"]),
                 ", and a server opens none; give the model's path, or export it as one file");
}

}  // namespace xworld
