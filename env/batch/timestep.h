// The results of a step, as one flat column for each kind of result and one row for each game.

#ifndef XWORLD_ENV_BATCH_TIMESTEP_H_
#define XWORLD_ENV_BATCH_TIMESTEP_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "env/batch/spec.h"

namespace xworld {

static_assert(std::endian::native == std::endian::little, "columns are sent as they lie in memory");

// Views an array as the bytes that go to Batch::Step.
template <typename Array>
std::string_view AsBytes(const Array& array) {
  const std::span elements(array);
  return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
}

std::string_view ObjectBytes(const auto& object) { return AsBytes(std::span(&object, 1)); }

class Timestep {
 public:
#define XW_ENUMERATOR(name, Type) name,
  enum class Id : uint8_t { XW_COLUMNS(XW_ENUMERATOR) count };
#undef XW_ENUMERATOR

  struct Column {
    std::string_view name;
    size_t row_bytes = 0;  // 0 if the batch has no such column.
    // A string, so that it can be swapped with a message's field instead of copied.
    std::string bytes;
    char* borrowed = nullptr;  // If set, the rows are here instead.

    char* data() const { return borrowed != nullptr ? borrowed : const_cast<char*>(bytes.data()); }
  };

  explicit Timestep(const v1::Spec& spec);

  // Keeps the columns in `memory`, where each starts on a cache line and has room for `max_rows`.
  // Returns the bytes that this takes. With null it only measures.
  size_t Borrow(char* memory, int max_rows);

  // Keeps the rows of one column in `memory`.
  void BorrowColumn(Id id, void* memory) {
    columns_[static_cast<int>(id)].borrowed = static_cast<char*>(memory);
  }

  // Allocates only to hold more rows than it ever has.
  void Resize(int rows);
  int rows() const { return rows_; }
  int players() const { return players_; }  // Each row holds this many.
  // The engine writes this version of the state, whichever its own spec has.
  int observation_version() const { return observation_version_; }

  // Takes over `rows` after the caller has swapped in the columns' bytes. False if their sizes
  // differ from what that many rows need.
  bool Adopt(int rows);

  // The rows that are terminated or truncated.
  int CountEnded() const;

  bool Has(Id id) const { return RowBytes(id) > 0; }
  size_t RowBytes(Id id) const { return columns_[static_cast<int>(id)].row_bytes; }

  void CopyRow(int to_row, const Timestep& from, int from_row);

  std::span<Column> columns() { return columns_; }
  std::span<const Column> columns() const { return columns_; }

// Null for a column that the batch lacks.
// NOLINTBEGIN(bugprone-macro-parentheses): Type is a type.
#define XW_ACCESSOR(name, Type)                 \
  Type* name() { return Data<Type>(Id::name); } \
  const Type* name() const { return Data<const Type>(Id::name); }
  XW_COLUMNS(XW_ACCESSOR)
#undef XW_ACCESSOR
  // NOLINTEND(bugprone-macro-parentheses)

 private:
  template <typename Type>
  Type* Data(Id id) const {
    return Has(id) ? reinterpret_cast<Type*>(columns_[static_cast<int>(id)].data()) : nullptr;
  }

  std::array<Column, static_cast<int>(Id::count)> columns_;
  int rows_ = 0;
  int players_;
  int observation_version_;
};

}  // namespace xworld

#endif  // XWORLD_ENV_BATCH_TIMESTEP_H_
