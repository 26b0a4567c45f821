#include "env/batch/timestep.h"

#include <algorithm>
#include <cstring>

#include "env/rules/game.h"

namespace xworld {

Timestep::Timestep(const v1::Spec& spec)
    : players_(PlayersShown(spec)), observation_version_(StateVersion(spec.config())) {
#define XW_NAME(name, Type) #name,
  constexpr std::array kNames = {XW_COLUMNS(XW_NAME)};
#undef XW_NAME
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].name = kNames[i];
    for (const v1::TensorSpec& result : spec.results()) {
      if (result.name() == columns_[i].name) columns_[i].row_bytes = xworld::RowBytes(result);
    }
  }
}

void Timestep::Resize(int rows) {
  rows_ = rows;
  for (Column& column : columns_) {
    if (column.borrowed == nullptr) column.bytes.resize(column.row_bytes * rows);
  }
}

size_t Timestep::Borrow(char* memory, int max_rows) {
  size_t used = 0;
  for (Column& column : columns_) {
    if (memory != nullptr) column.borrowed = memory + used;
    used += (column.row_bytes * max_rows + kCacheLine - 1) / kCacheLine * kCacheLine;
  }
  return used;
}

bool Timestep::Adopt(int rows) {
  rows_ = rows;
  return std::ranges::all_of(columns_, [rows](const Column& column) {
    return column.bytes.size() == column.row_bytes * rows;
  });
}

int Timestep::CountEnded() const {
  int ended = 0;
  for (int row = 0; row < rows_; ++row) ended += int{terminated()[row]} + int{truncated()[row]};
  return ended;
}

void Timestep::CopyRow(int to_row, const Timestep& from, int from_row) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const size_t size = columns_[i].row_bytes;
    std::memcpy(columns_[i].data() + to_row * size, from.columns_[i].data() + from_row * size,
                size);
  }
}

}  // namespace xworld
