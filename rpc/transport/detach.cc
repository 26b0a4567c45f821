#include "rpc/transport/detach.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "absl/log/check.h"

namespace xworld {

std::optional<Detached> Detach(const v1::Response& whole) {
  const auto is_large = [](const v1::Tensor& tensor) { return tensor.data().size() > 1 << 16; };
  const v1::Results& results = whole.results();
  if (std::ranges::none_of(results.tensors(), is_large)) return std::nullopt;
  CHECK_EQ(v1::Results::descriptor()->field_count(), 8) << "each must be copied below";
  Detached detached;
  v1::Results& head = *detached.head.mutable_results();
  *head.mutable_finals() = results.finals();
  if (results.has_recordings()) *head.mutable_recordings() = results.recordings();
  if (results.has_progress()) *head.mutable_progress() = results.progress();
  head.set_shared_buffer(results.shared_buffer());
  head.set_draining(results.draining());
  head.set_rollout_steps(results.rollout_steps());
  for (const v1::Tensor& tensor : results.tensors()) {
    v1::Tensor& copy = *head.add_tensors();
    copy.set_name(tensor.name());
    copy.set_compression(tensor.compression());
    head.add_detached_bytes(is_large(tensor) ? tensor.data().size() : 0);
    if (is_large(tensor)) {
      detached.tensors.emplace_back(tensor.data());
    } else {
      copy.set_data(tensor.data());
    }
  }
  return detached;
}

std::string WithLength(const v1::Response& response) {
  std::string bytes(sizeof(uint32_t), '\0');
  response.AppendToString(&bytes);
  const auto size = static_cast<uint32_t>(bytes.size() - sizeof(uint32_t));
  std::memcpy(bytes.data(), &size, sizeof(size));
  return bytes;
}

}  // namespace xworld
