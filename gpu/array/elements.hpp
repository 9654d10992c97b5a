// Moves whole elements between layouts, in logical order.
#pragma once

#include <optional>

#include "gpu/array/array_view.hpp"
#include "gpu/device/device.hpp"

namespace gridscope {

// The same elements in the same order with the fewest axes, and at least one: less to divide by.
Layout merge_axes(const Layout& layout);

// The layout as rows that follow each other in logical order, if it is dense or simply pitched.
std::optional<Footprint> as_rows(const Layout& layout);

// Both layouts have the same shape and element size.
void copy_elements(Device& device, const std::byte* from, const Layout& from_layout, std::byte* to,
                   const Layout& to_layout);

// `count` elements from number `first` on, dense.
std::vector<std::byte> download_elements(Device& device, const ArrayView& array, int64_t first,
                                         int64_t count);

struct CopyElementsKernel {
  const std::byte* from;
  Layout from_layout;
  int64_t first;  // the number in `from` of the element that becomes number 0
  std::byte* to;
  Layout to_layout;

  GS_HD void operator()(int64_t flat) const {
    const std::byte* source = from + from_layout.offset_of_flat(first + flat);
    std::byte* target = to + to_layout.offset_of_flat(flat);
    for (int64_t i = 0; i < to_layout.element_bytes; ++i) target[i] = source[i];
  }
};

}  // namespace gridscope
