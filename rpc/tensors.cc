#include "rpc/tensors.h"

namespace xworld {

void MoveToTensors(Timestep& from, Tensors& to) {
  for (Timestep::Column& column : from.columns()) {
    if (column.row_bytes == 0) continue;
    v1::Tensor& tensor = *to.Add();
    tensor.set_name(column.name);
    tensor.mutable_data()->swap(column.bytes);
  }
  from.Resize(0);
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
