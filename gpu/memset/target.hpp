// An array as a memset or a copy sees it: rows at a pitch, with padding, inside an allocation.
#pragma once

#include <string>

#include "gpu/array/array_view.hpp"
#include "gpu/core/byte_set.hpp"

namespace gridscope {

// Rows in order of address, whatever the order of the axes.
struct Rows {
  int64_t elements = 1;  // in one row
  int64_t width_bytes = 0;
  int64_t count = 1;
  int64_t pitch_bytes = 0;
};

struct Target {
  std::string name;
  ArrayView array;
  bool owns_allocation = false;  // it was allocated as this array, so the rest is its padding

  Rows rows() const;
  // The elements with their padding, the last row's included.
  ByteRange extent() const;
  // Disjoint pieces: the bytes of the extent that belong to no element.
  std::vector<Footprint> padding() const;
};

struct Coverage {
  int64_t written_bytes = 0;  // of elements
  Tally unwritten;            // of elements
  int64_t padding_bytes = 0;
  int64_t padding_written_bytes = 0;
};

Coverage coverage_of(const Target& target, std::span<const Footprint> writes,
                     std::size_t gaps_wanted = 0);

}  // namespace gridscope
