// The bytes that a tensor-map load of Hopper reads.
//
// NVIDIA does not document the 128 bytes of a map. This layout was found by encoding maps with
// cuTensorMapEncodeTiled, and a test holds it to maps that a driver made.
#pragma once

#include <array>
#include <cstdint>

namespace gridscope::record {

// A box of a tensor, cut to what lies inside the tensor. Its rows run along axis 0.
class TensorBox {
 public:
  static constexpr int most_axes = 5;
  using Words = std::array<uint32_t, 16>;  // the half of a map that is in use

  constexpr TensorBox(const Words& map, const std::array<int32_t, most_axes>& at)
      : address_(map[0] | uint64_t{map[1]} << 32) {
    constexpr std::array<uint32_t, 11> element_sizes{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2};
    const uint32_t type = map[2] >> 7 & 15;
    // Bits 1 to 3 are a version, which differs in the maps that cuBLAS builds itself.
    const bool is_plain = (map[2] & 0x1801) == 0 && (map[13] & 0x7FFF) == 0;
    if (!is_plain || type >= element_sizes.size()) return;
    is_known_ = true;
    rows_ = 1;
    for (uint32_t axis = 0; axis <= (map[2] >> 4 & 7) && axis < most_axes; ++axis) {
      const int64_t side = (axis == 0 ? map[13] >> 24 : map[14] >> 8 * (axis - 1) & 0xFF) + 1;
      const int64_t size = int64_t{map[8 + axis]} + 1;
      const int64_t begin = at[axis] < 0 ? 0 : at[axis];
      const int64_t end = at[axis] + side < size ? at[axis] + side : size;
      counts_[axis] = end > begin ? static_cast<uint32_t>(end - begin) : 0;
      strides_bytes_[axis] =
          axis == 0 ? element_sizes[type]
                    : (map[2 + axis] | uint64_t{map[7] >> 4 * (axis - 1) & 15} << 32) * 16;
      address_ += begin * strides_bytes_[axis];
      if (axis > 0 || counts_[0] == 0) rows_ *= counts_[axis];
    }
  }

  // False for maps with interleaving, steps between elements, packed types, or for im2col.
  constexpr bool is_known() const { return is_known_; }
  constexpr uint32_t rows() const { return rows_; }
  constexpr uint32_t row_bytes() const {
    return counts_[0] * static_cast<uint32_t>(strides_bytes_[0]);
  }
  constexpr uint64_t address_of(uint32_t row) const {
    uint64_t address = address_;
    for (int axis = 1; axis < most_axes && row != 0; row /= counts_[axis++])
      address += row % counts_[axis] * strides_bytes_[axis];
    return address;
  }

 private:
  uint64_t address_;
  bool is_known_ = false;
  uint32_t rows_ = 0;
  std::array<uint32_t, most_axes> counts_{1, 1, 1, 1, 1};
  std::array<uint64_t, most_axes> strides_bytes_{};
};

}  // namespace gridscope::record
