// The SIMD kernels that agents and the learner share. Each sum runs in one order, without fused
// operations, so it has the same bits in any place of a matrix and on any SIMD target.

#ifndef XWORLD_AGENTS_MATRIX_H_
#define XWORLD_AGENTS_MATRIX_H_

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

namespace xworld {

// Rows that are `stride` floats apart.
template <typename Float>
struct Rows {
  Float* operator[](ptrdiff_t row) const { return data + row * stride; }

  Float* data;
  ptrdiff_t stride;
};

// A left factor is read one value at a time, so it can be transposed or repeated for free.
struct LeftFactor {
  const float* data;
  ptrdiff_t row_stride;
  ptrdiff_t column_stride = 1;
};

struct ProductSize {
  int rows;
  int columns;
  int terms;  // Each sum has this many.
};

// Adds left * right to `sums`.
void AddProduct(LeftFactor left, Rows<const float> right, Rows<float> sums, ProductSize size);

inline constexpr int kWidestVector = 16;

// A vector that lies across two cache lines takes twice as long to load.
template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{kWidestVector * sizeof(float)};

  T* allocate(size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kLine)); }
  void deallocate(T* memory, size_t /*count*/) { ::operator delete(memory, kLine); }
  bool operator==(const CacheLineAllocator&) const = default;
};

using AlignedFloats = std::vector<float, CacheLineAllocator<float>>;

constexpr int Padded(int count) {
  return (count + kWidestVector - 1) / kWidestVector * kWidestVector;
}

// Row i of `in` becomes column i of `out`, which needs room for Padded() counts of both.
void Transpose(std::span<const float* const> in, int columns, Rows<float> out);

// The numbers are those of a weights file.
enum class Activation : uint8_t { kRelu, kTanh };

void Activate(Activation activation, std::span<float> values);

}  // namespace xworld

#endif  // XWORLD_AGENTS_MATRIX_H_
