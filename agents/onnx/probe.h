// Settles what a model takes and gives, by running it on sample games.

#ifndef XWORLD_AGENTS_ONNX_PROBE_H_
#define XWORLD_AGENTS_ONNX_PROBE_H_

#include "absl/status/statusor.h"
#include "agents/onnx/binding.h"
#include "agents/onnx/graph.h"

namespace xworld::onnx {

// Returns a binding under which a game's results depend on that game alone. Refuses a model that
// has none for batches like `spec`, with any version of the state.
absl::StatusOr<Binding> Probe(const Session& session, const Influences& influences, v1::Spec spec);

}  // namespace xworld::onnx

#endif  // XWORLD_AGENTS_ONNX_PROBE_H_
