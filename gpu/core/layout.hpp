// Where the elements of an array lie in its allocation: index to byte, and byte back to index.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "gpu/core/host_device.hpp"

namespace gridscope {

inline constexpr int max_rank = 12;

// Shapes, strides and indices are slowest axis first.
using Index = std::vector<int64_t>;

// Bytes [begin, end) of an allocation.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;
  GS_HD int64_t size() const { return end - begin; }
  bool operator==(const ByteRange&) const = default;
};

// Plain data, so kernels take it by value. The factories refuse whatever would overflow.
struct Layout {
  int rank = 0;
  int64_t element_bytes = 1;
  int64_t offset_bytes = 0;  // of the element at index 0, 0, ...
  std::array<int64_t, max_rank> extents{};
  std::array<int64_t, max_rank> strides_bytes{};  // any sign, or zero

  static Layout strided(int64_t element_bytes, std::span<const int64_t> shape,
                        std::span<const int64_t> strides_bytes, int64_t offset_bytes = 0);
  static Layout dense(int64_t element_bytes, std::span<const int64_t> shape);
  static Layout fortran(int64_t element_bytes, std::span<const int64_t> shape);
  // A row is the last `row_axes` axes, dense; rows follow each other at `pitch_bytes`.
  static Layout pitched(int64_t element_bytes, std::span<const int64_t> shape, int64_t pitch_bytes,
                        int row_axes = 1);

  Index shape() const { return {extents.begin(), extents.begin() + rank}; }
  Index strides() const { return {strides_bytes.begin(), strides_bytes.begin() + rank}; }
  ByteRange span() const;  // from the lowest byte of any element to past the highest
  bool is_dense() const;   // C order with no gaps

  GS_HD int64_t count() const {
    int64_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= extents[axis];
    return product;
  }

  // A flat index counts elements in logical order.
  GS_HD int64_t offset_of_flat(int64_t flat) const {
    int64_t offset = offset_bytes;
    for (int axis = rank - 1; axis > 0; --axis) {
      offset += flat % extents[axis] * strides_bytes[axis];
      flat /= extents[axis];
    }
    return offset + flat * strides_bytes[0];
  }

  int64_t flat_of(std::span<const int64_t> index) const;  // refuses an index out of range
  int64_t offset_of(std::span<const int64_t> index) const { return offset_of_flat(flat_of(index)); }
  Index index_of_flat(int64_t flat) const;

  bool operator==(const Layout&) const = default;
};

// The inverse of a layout: which element, if any, a byte belongs to.
class ElementLocator {
 public:
  struct Hit {
    int64_t flat = -1;  // -1 where the byte belongs to no element
    int64_t byte_in_element = 0;
  };

  ElementLocator() = default;
  explicit ElementLocator(const Layout& layout);

  // Where elements overlap, one of those that hold the byte.
  GS_HD Hit locate(int64_t offset_bytes) const {
    const int64_t rest = offset_bytes - span_.begin;
    if (rest < 0 || offset_bytes >= span_.end) return {};
    return nested_ ? locate_nested(rest) : search(rest);
  }

  // How many bytes of the range belong to some element.
  int64_t element_bytes_in(ByteRange range) const;

 private:
  struct Axis {
    int64_t extent = 1;
    int64_t stride_bytes = 1;  // positive
    int64_t flat_step = 0;     // negative where the layout's stride is
    int64_t inner_bytes = 0;   // what the faster axes span
  };

  GS_HD Hit locate_nested(int64_t rest) const {
    int64_t flat = first_flat_;
    for (int i = 0; i < rank_; ++i) {
      const int64_t step = rest / axes_[i].stride_bytes;
      rest -= step * axes_[i].stride_bytes;
      if (rest >= axes_[i].inner_bytes) return {};
      flat += step * axes_[i].flat_step;
    }
    return {flat, rest};
  }

  // Axes that overlap or interleave leave several steps to try on each, largest first.
  GS_HD Hit search(int64_t rest) const {
    std::array<int64_t, max_rank> steps{};
    int64_t flat = first_flat_;
    bool entering = true;
    for (int i = 0; i < rank_;) {
      const Axis& axis = axes_[i];
      const int64_t move = entering ? std::min(axis.extent - 1, rest / axis.stride_bytes) : -1;
      steps[i] += move;
      rest -= move * axis.stride_bytes;
      flat += move * axis.flat_step;
      entering = steps[i] >= 0 && rest < axis.inner_bytes;
      if (entering) {
        ++i;
        continue;
      }
      rest += steps[i] * axis.stride_bytes;
      flat -= steps[i] * axis.flat_step;
      steps[i] = 0;
      if (--i < 0) return {};
    }
    return {flat, rest};
  }

  int64_t nested_bytes_below(int64_t offset_bytes) const;

  std::array<Axis, max_rank> axes_{};  // those that move, by falling stride
  int rank_ = 0;
  bool nested_ = true;  // each stride steps over all faster axes
  int64_t element_bytes_ = 1;
  int64_t first_flat_ = 0;  // of the element at the lowest address
  ByteRange span_;
};

}  // namespace gridscope
