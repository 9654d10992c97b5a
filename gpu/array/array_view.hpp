// An array as kernels see it: device memory, a type and a layout. It owns nothing.
#pragma once

#include <memory>

#include "gpu/array/gaps.hpp"
#include "gpu/array/paging.hpp"
#include "gpu/core/layout.hpp"
#include "gpu/core/type.hpp"

namespace gridscope {

struct ArrayView {
  std::byte* allocation = nullptr;  // the layout's offsets count from here
  int64_t allocation_bytes = 0;
  Type type;
  Layout layout;
  bool has_channels = false;  // an image: the last axis holds a pixel's channels
  Gaps gaps;                  // statistics, searches and comparisons pass over these
  // Set where the elements are not on the device, and work must ask for them piece by piece.
  std::shared_ptr<const Pager> pager;
};

}  // namespace gridscope
