#include "agents/matrix.h"

#include <algorithm>

#include "agents/exponential.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "agents/matrix.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace xworld::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kWidestVector>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr int kLanes = hn::MaxLanes(kTag);
constexpr int kSumsInRegisters = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 16 : 8;

// Some columns of a product. With 0 for kVectors it is the last ones, which fill no vector.
template <int kVectors>
struct Panel {
  static constexpr int kWidth = std::max(kVectors, 1);

  HWY_INLINE Vector Load(const float* row, ptrdiff_t v) const {
    return kVectors > 0 ? hn::LoadU(kTag, row + v * kLanes) : hn::LoadN(kTag, row, size.columns);
  }

  HWY_INLINE void Store(Vector sum, float* row, ptrdiff_t v) const {
    kVectors > 0 ? hn::StoreU(sum, kTag, row + v * kLanes)
                 : hn::StoreN(sum, kTag, row, size.columns);
  }

  // The sums of kRows rows stay in registers while their terms go by.
  template <int kRows = std::min(kSumsInRegisters / kWidth, 8)>
  HWY_INLINE void AddRows(ptrdiff_t first = 0) const {
    for (; first + kRows <= size.rows; first += kRows) {
      Vector held[kRows][kWidth];
      for (int row = 0; row < kRows; ++row) {
        for (int v = 0; v < kWidth; ++v) held[row][v] = Load(sums[first + row], v);
      }
      const float* column = left.data + first * left.row_stride;
      for (int term = 0; term < size.terms; ++term, column += left.column_stride) {
        for (int row = 0; row < kRows; ++row) {
          const Vector factor = hn::Set(kTag, column[row * left.row_stride]);
          for (int v = 0; v < kWidth; ++v) held[row][v] += factor * Load(right[term], v);
        }
      }
      for (int row = 0; row < kRows; ++row) {
        for (int v = 0; v < kWidth; ++v) Store(held[row][v], sums[first + row], v);
      }
    }
    if constexpr (kRows > 1) AddRows<kRows / 2>(first);
  }

  LeftFactor left;
  Rows<const float> right;
  Rows<float> sums;
  ProductSize size;
};

template <int kVectors>
void AddPanels(LeftFactor left, Rows<const float> right, Rows<float> sums, ProductSize size) {
  constexpr int kColumns = Panel<kVectors>::kWidth * kLanes;
  for (; size.columns >= std::max(kVectors * kLanes, 1); size.columns -= kColumns) {
    Panel<kVectors>{left, right, sums, size}.AddRows();
    right.data += std::min(kColumns, size.columns);
    sums.data += std::min(kColumns, size.columns);
  }
  if constexpr (kVectors > 0) AddPanels<kVectors / 2>(left, right, sums, size);
}

void AddProductIn(LeftFactor left, Rows<const float> right, Rows<float> sums, ProductSize size) {
  AddPanels<kSumsInRegisters / 4>(left, right, sums, size);
}

// Shuffling the two halves of a square's rows together log2(kLanes) times transposes it.
void TransposeIn(std::span<const float* const> in, int columns, Rows<float> out) {
  for (size_t top = 0; top < in.size(); top += kLanes) {
    for (int left = 0; left < columns; left += kLanes) {
      Vector square[kLanes];
      HWY_UNROLL(16)
      for (int i = 0; i < kLanes; ++i) {
        square[i] = hn::LoadN(kTag, in[std::min(top + i, in.size() - 1)] + left, columns - left);
      }
      HWY_UNROLL(4)
      for (int round = 1; round < kLanes; round *= 2) {
        Vector mixed[kLanes];
        for (ptrdiff_t i = 0; i < kLanes / 2; ++i) {
          mixed[2 * i] = hn::InterleaveWholeLower(kTag, square[i], square[i + kLanes / 2]);
          mixed[2 * i + 1] = hn::InterleaveWholeUpper(kTag, square[i], square[i + kLanes / 2]);
        }
        for (int i = 0; i < kLanes; ++i) square[i] = mixed[i];
      }
      for (int i = 0; i < kLanes; ++i) hn::StoreU(square[i], kTag, out[left + i] + top);
    }
  }
}

HWY_FLATTEN void ActivateIn(Activation activation, std::span<float> values) {
  if (activation == Activation::kTanh) {
    for (float& value : values) value = Tanh(value);
  } else {
    for (float& value : values) value = value < 0 ? 0 : value;
  }
}

}  // namespace
}  // namespace xworld::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xworld {

HWY_EXPORT(AddProductIn);
HWY_EXPORT(TransposeIn);
HWY_EXPORT(ActivateIn);

void AddProduct(LeftFactor left, Rows<const float> right, Rows<float> sums, ProductSize size) {
  HWY_DYNAMIC_DISPATCH(AddProductIn)(left, right, sums, size);
}

void Transpose(std::span<const float* const> in, int columns, Rows<float> out) {
  HWY_DYNAMIC_DISPATCH(TransposeIn)(in, columns, out);
}

void Activate(Activation activation, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(ActivateIn)(activation, values);
}

}  // namespace xworld
#endif  // HWY_ONCE
