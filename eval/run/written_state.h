// A GameState as a person has written it, which remembers the lines of its fields.

#ifndef XWORLD_EVAL_RUN_WRITTEN_STATE_H_
#define XWORLD_EVAL_RUN_WRITTEN_STATE_H_

#include <string_view>

#include "absl/status/status.h"
#include "env/state.pb.h"
#include "google/protobuf/text_format.h"

namespace xworld {

class WrittenState {
 public:
  // Keys and words may be in any letter case. An error names the line.
  absl::Status Parse(std::string_view file, bool json);

  const v1::GameState& state() const { return state_; }

  // If an error is about a field of the file, as in "cars[1]: position.x must be...", this puts
  // that field's line in front.
  absl::Status Locate(const absl::Status& status) const;

 private:
  v1::GameState state_;
  google::protobuf::TextFormat::ParseInfoTree places_;
};

}  // namespace xworld

#endif  // XWORLD_EVAL_RUN_WRITTEN_STATE_H_
