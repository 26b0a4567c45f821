#include "rpc/service/tensors.h"

#include <zstd.h>

#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"

namespace xworld {
namespace {

// Pieces become frames of their own, so that threads can share the work.
constexpr size_t kPieceBytes = 1 << 19;
constexpr int kCompressionLevel = 1;

std::string CompressPiece(std::string_view piece) {
  struct Scratch {
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::vector<char> out = std::vector<char>(ZSTD_compressBound(kPieceBytes));
  };
  thread_local Scratch scratch;
  if (scratch.context == nullptr) throw std::bad_alloc();
  const size_t size =
      ZSTD_compressCCtx(scratch.context.get(), scratch.out.data(), scratch.out.size(), piece.data(),
                        piece.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();  // Nothing else can fail.
  return {scratch.out.data(), size};
}

}  // namespace

std::string Compress(std::string_view bytes, ThreadPool& pool) {
  std::vector<std::string> frames((bytes.size() + kPieceBytes - 1) / kPieceBytes);
  pool.For(static_cast<int>(frames.size()), 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) {
      frames[i] = CompressPiece(bytes.substr(i * kPieceBytes, kPieceBytes));
    }
  });
  return absl::StrJoin(frames, "");
}

void MoveToTensors(Timestep& from, Tensors& to, ThreadPool* compressor) {
  for (Timestep::Column& column : from.columns()) {
    if (column.row_bytes == 0) continue;
    v1::Tensor& tensor = *to.Add();
    tensor.set_name(column.name);
    if (compressor != nullptr && column.name == "pixels") {
      tensor.set_compression(v1::ZSTD);
      tensor.set_data(Compress(column.bytes, *compressor));
    } else {
      tensor.mutable_data()->swap(column.bytes);
    }
  }
}

void Reclaim(Tensors& from, Timestep& to) {
  for (v1::Tensor& tensor : from) {
    for (Timestep::Column& column : to.columns()) {
      if (column.name == tensor.name() && column.bytes.capacity() < tensor.data().capacity()) {
        column.bytes.swap(*tensor.mutable_data());
      }
    }
  }
}

absl::Status MoveFromTensors(Tensors& from, int rows, Timestep& to) {
  to.Resize(0);
  for (v1::Tensor& tensor : from) {
    for (Timestep::Column& column : to.columns()) {
      if (column.name == tensor.name()) column.bytes.swap(*tensor.mutable_data());
    }
  }
  if (to.Adopt(rows)) return absl::OkStatus();
  to.Resize(0);
  return absl::DataLossError("the server's tensors do not fit the batch's spec");
}

}  // namespace xworld
