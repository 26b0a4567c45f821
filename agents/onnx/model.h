// An ONNX model's file. Its tensors may lie in other files, which only a client ever opens.

#ifndef XWORLD_AGENTS_ONNX_MODEL_H_
#define XWORLD_AGENTS_ONNX_MODEL_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace xworld {

// A model starts with its field ir_version.
inline bool IsOnnx(std::string_view file) { return file.starts_with('\x08'); }

// Gives the model from `path` as one piece of at most `max_mebibytes`, with the data from the files
// that it names. Refuses a name outside its folder. The model and those files may be symbolic
// links.
absl::StatusOr<std::string> WithItsData(std::string model, const std::string& path,
                                        size_t max_mebibytes);

// Refuses a model that is damaged, or names any file.
absl::Status CheckHoldsItsData(std::string_view model);

}  // namespace xworld

#endif  // XWORLD_AGENTS_ONNX_MODEL_H_
