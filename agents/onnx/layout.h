// What a model's inputs could mean, as far as their names and shapes tell.

#ifndef XWORLD_AGENTS_ONNX_LAYOUT_H_
#define XWORLD_AGENTS_ONNX_LAYOUT_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "agents/onnx/runtime.h"
#include "env/spec.pb.h"

namespace xworld::onnx {

// The input of kStart is 1 on a step whose memory is new, and otherwise 0.
enum class Role : uint8_t { kState, kPixels, kObjects, kMask, kStart, kMemory };

struct Input {
  Role role;
  Tensor tensor;     // It has no data and no free axis.
  size_t parts = 1;  // A game's values lie in this many places, if the games' axis is not first.
  int planes = 1;    // A picture whose channels come first has a plane for each.
};

struct Layout {
  // The model always gets this many rows. Another number could choose other code in the runtime,
  // and so make a game's bits depend on the size of its batch.
  int rows = 1;
  bool rows_are_fixed = false;  // The model takes no other number.
  std::vector<Input> inputs;
};

// Gives the config of the objects observation that the model takes, if it has an input "objects".
std::optional<v1::Config> ObjectsConfig(const Session& session, const v1::Config& batch);

// Lists the versions whose state fits an input, oldest first, or else only that of `spec`.
std::vector<int> PossibleVersions(const Session& session, const v1::Spec& spec);

// Lists at least one, with the fastest and most usual first.
absl::StatusOr<std::vector<Layout>> PossibleLayouts(const Session& session, const v1::Spec& spec);

// Finds any of the lowercase words, however the name spells and joins them.
bool NameHas(std::string_view name, std::initializer_list<std::string_view> words);

// Gives a name without the words that tell a memory's input from its output, such as "next".
std::string Stem(std::string_view name);
// Gives the Stem() without a mark of time, as PyTorch's names "h0" and "hn" have one.
std::string ShortStem(std::string_view name);

// Says how to export a model whose memory's axes are unclear.
inline constexpr std::string_view kHowToMarkTheAxis =
    "export it for one game, or with the games' axis as the only free axis of each input";

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_LAYOUT_H_
