#include "gpu/core/layout.hpp"

#include <fmt/ranges.h>

#include "gpu/core/error.hpp"

namespace gridscope {
namespace {

void check_shape(std::span<const int64_t> shape) {
  if (shape.size() > max_rank) {
    refuse("the shape has {} axes and the limit is {}; merge some", shape.size(), max_rank);
  }
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) refuse("shape {} has a negative length", fmt::join(shape, ","));
    count = checked_multiply(count, std::max<int64_t>(extent, 1), "the number of elements");
  }
}

}  // namespace

Layout Layout::strided(int64_t element_bytes, std::span<const int64_t> shape,
                       std::span<const int64_t> strides_bytes, int64_t offset_bytes) {
  check_shape(shape);
  if (strides_bytes.size() != shape.size()) {
    refuse("{} strides were given for {} axes; give one stride in bytes for each axis",
           strides_bytes.size(), shape.size());
  }
  Layout layout{static_cast<int>(shape.size()), element_bytes, offset_bytes};
  std::ranges::copy(shape, layout.extents.begin());
  std::ranges::copy(strides_bytes, layout.strides_bytes.begin());
  checked_multiply(layout.count(), element_bytes, "the array's size in bytes");
  const ByteRange span = layout.span();
  checked_add(span.end, checked_multiply(span.begin, -1, "the array's span"), "the array's span");
  return layout;
}

Layout Layout::dense(int64_t element_bytes, std::span<const int64_t> shape) {
  return pitched(element_bytes, shape, 0, static_cast<int>(shape.size()));
}

Layout Layout::fortran(int64_t element_bytes, std::span<const int64_t> shape) {
  Index strides = dense(element_bytes, Index(shape.rbegin(), shape.rend())).strides();
  std::ranges::reverse(strides);
  return strided(element_bytes, shape, strides);
}

Layout Layout::pitched(int64_t element_bytes, std::span<const int64_t> shape, int64_t pitch_bytes,
                       int row_axes) {
  check_shape(shape);
  const int rank = static_cast<int>(shape.size());
  Index strides(rank);
  int64_t stride = element_bytes;
  for (int axis = rank - 1; axis >= 0; --axis) {
    strides[axis] = axis == rank - 1 - row_axes ? pitch_bytes : stride;
    stride = checked_multiply(strides[axis], std::max<int64_t>(shape[axis], 1),
                              "the array's size in bytes");
  }
  return strided(element_bytes, shape, strides);
}

ByteRange Layout::span() const {
  if (count() == 0) return {offset_bytes, offset_bytes};
  constexpr std::string_view what = "the array's span";
  ByteRange range{offset_bytes, checked_add(offset_bytes, element_bytes, what)};
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t reach = checked_multiply(extents[axis] - 1, strides_bytes[axis], what);
    int64_t& side = reach < 0 ? range.begin : range.end;
    side = checked_add(side, reach, what);
  }
  return range;
}

bool Layout::is_dense() const {
  int64_t stride = element_bytes;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (extents[axis] > 1 && strides_bytes[axis] != stride) return false;
    stride *= extents[axis];
  }
  return true;
}

int64_t Layout::flat_of(std::span<const int64_t> index) const {
  if (std::ssize(index) != rank) {
    refuse("index [{}] has {} numbers, but shape [{}] has {} axes; give one for each",
           fmt::join(index, ", "), index.size(), fmt::join(shape(), ", "), rank);
  }
  int64_t flat = 0;
  for (int axis = 0; axis < rank; ++axis) {
    if (index[axis] < 0 || index[axis] >= extents[axis]) {
      refuse("index [{}] is outside shape [{}]: axis {} takes 0 to {}", fmt::join(index, ", "),
             fmt::join(shape(), ", "), axis, extents[axis] - 1);
    }
    flat = flat * extents[axis] + index[axis];
  }
  return flat;
}

Index Layout::index_of_flat(int64_t flat) const {
  Index index(rank);
  for (int axis = rank - 1; axis >= 0; --axis) {
    index[axis] = flat % extents[axis];
    flat /= extents[axis];
  }
  return index;
}

ElementLocator::ElementLocator(const Layout& layout)
    : element_bytes_(layout.element_bytes), span_(layout.span()) {
  std::vector<Axis> moving;
  int64_t flat_step = 1;
  for (int axis = layout.rank - 1; axis >= 0; --axis) {
    const int64_t extent = layout.extents[axis];
    const int64_t stride = layout.strides_bytes[axis];
    if (extent > 1 && stride != 0) {
      if (stride < 0) first_flat_ += (extent - 1) * flat_step;
      moving.push_back({extent, std::abs(stride), stride < 0 ? -flat_step : flat_step});
    }
    flat_step *= extent;
  }
  if (span_.size() == 0) return;
  std::ranges::sort(moving, {}, &Axis::stride_bytes);
  int64_t inner_bytes = element_bytes_;
  rank_ = static_cast<int>(moving.size());
  for (int i = 0; i < rank_; ++i) {
    moving[i].inner_bytes = inner_bytes;
    nested_ = nested_ && moving[i].stride_bytes >= inner_bytes;
    inner_bytes += (moving[i].extent - 1) * moving[i].stride_bytes;
    axes_[rank_ - 1 - i] = moving[i];
  }
}

int64_t ElementLocator::nested_bytes_below(int64_t offset_bytes) const {
  int64_t rest = offset_bytes - span_.begin;
  int64_t whole_elements = 0;
  for (int i = 0; i < rank_; ++i) {
    const int64_t step = std::min(rest / axes_[i].stride_bytes, axes_[i].extent - 1);
    rest -= step * axes_[i].stride_bytes;
    whole_elements = whole_elements * axes_[i].extent + step;
  }
  return whole_elements * element_bytes_ + std::min(rest, element_bytes_);
}

int64_t ElementLocator::element_bytes_in(ByteRange range) const {
  const int64_t begin = std::max(range.begin, span_.begin);
  const int64_t end = std::min(range.end, span_.end);
  if (begin >= end) return 0;
  if (nested_) return nested_bytes_below(end) - nested_bytes_below(begin);
  int64_t count = 0;
  for (int64_t byte = begin; byte < end; ++byte) count += locate(byte).flat >= 0 ? 1 : 0;
  return count;
}

}  // namespace gridscope
