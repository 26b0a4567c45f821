#include "rpc/transport/wire.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream.h"
#include "rpc/transport/detach.h"

namespace xworld {
namespace {

using Owner = std::shared_ptr<const void>;

grpc::Slice Borrow(std::string_view bytes, const Owner& owner) {
  return {const_cast<char*>(bytes.data()), bytes.size(),
          [](void* held) { delete static_cast<Owner*>(held); }, new Owner(owner)};
}

class SliceStream final : public google::protobuf::io::ZeroCopyOutputStream {
 public:
  explicit SliceStream(std::shared_ptr<const void> owner) : owner_(std::move(owner)) {}

  bool Next(void** data, int* size) override {
    *size = kBlockBytes;
    *data = const_cast<uint8_t*>(slices_.emplace_back(size_t{kBlockBytes}).begin());
    count_ += kBlockBytes;
    return true;
  }

  void BackUp(int count) override {
    if (count == 0) return;
    slices_.back() = slices_.back().sub(0, slices_.back().size() - count);
    count_ -= count;
  }

  bool AllowsAliasing() const override { return true; }

  bool WriteAliasedRaw(const void* data, int size) override {
    slices_.push_back(Borrow({static_cast<const char*>(data), static_cast<size_t>(size)}, owner_));
    count_ += size;
    return true;
  }

  int64_t ByteCount() const override { return count_; }

  grpc::ByteBuffer Buffer() const { return {slices_.data(), slices_.size()}; }

 private:
  // A field that does not fit in the rest of a block is pointed to instead.
  static constexpr int kBlockBytes = 1 << 15;

  std::shared_ptr<const void> owner_;
  std::vector<grpc::Slice> slices_;
  int64_t count_ = 0;
};

}  // namespace

grpc::ByteBuffer ToBuffer(const google::protobuf::Message& message,
                          std::shared_ptr<const void> owner) {
  SliceStream slices(std::move(owner));
  {
    google::protobuf::io::CodedOutputStream out(&slices);
    out.EnableAliasing(true);
    message.SerializeToCodedStream(&out);
  }
  return slices.Buffer();
}

std::deque<grpc::ByteBuffer> ToDetachedBuffers(const Reply& reply) {
  constexpr size_t kPieceBytes = 1 << 20;
  const std::optional<Detached> detached = Detach(reply->response);
  if (!detached) return {ToBuffer(reply->response, reply)};
  const auto head = std::make_shared<const std::string>('\0' + WithLength(detached->head));
  std::deque<grpc::ByteBuffer> buffers;
  std::vector slices = {Borrow(*head, head)};
  size_t room = kPieceBytes - std::min(head->size(), kPieceBytes);
  for (std::string_view rest : detached->tensors) {
    while (rest.size() > room) {
      slices.push_back(Borrow(rest.substr(0, room), reply));
      buffers.emplace_back(slices.data(), slices.size());
      slices.clear();
      rest.remove_prefix(std::exchange(room, kPieceBytes));
    }
    slices.push_back(Borrow(rest, reply));
    room -= rest.size();
  }
  buffers.emplace_back(slices.data(), slices.size());
  return buffers;
}

}  // namespace xworld
