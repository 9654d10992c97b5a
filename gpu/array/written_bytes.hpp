// Tells values from bytes that nothing ever wrote, so that those spoil neither range nor picture.
#pragma once

#include "gpu/core/footprint.hpp"

namespace gridscope {

// Plain data, so kernels take it by value. By default every byte counts as written.
struct WrittenBytes {
  bool all = true;
  std::byte blank{};  // what unwritten bytes hold; only these are looked up
  const std::byte* allocation = nullptr;
  const Footprint* writes = nullptr;  // in device memory
  int write_count = 0;

  GS_HD bool contains(const std::byte* at) const {
    if (all || *at != blank) return true;
    for (int i = 0; i < write_count; ++i) {
      if (writes[i].contains(at - allocation)) return true;
    }
    return false;
  }
};

}  // namespace gridscope
