// The bytes that one memset, copy or kernel touches in one allocation: rows, stacked into slices.
#pragma once

#include "gpu/core/layout.hpp"

namespace gridscope {

// Rows do not overlap, and neither do slices. A pitch is ignored where its count is 1.
struct Footprint {
  int64_t offset_bytes = 0;
  int64_t width_bytes = 0;
  int64_t rows = 1;
  int64_t pitch_bytes = 0;
  int64_t slices = 1;
  int64_t slice_pitch_bytes = 0;

  GS_HD int64_t size_bytes() const { return width_bytes * rows * slices; }

  GS_HD ByteRange span() const { return {offset_bytes, row(rows * slices - 1).end}; }

  // Rows are numbered through the slices, in order of address.
  GS_HD ByteRange row(int64_t number) const {
    const int64_t begin =
        offset_bytes + number / rows * slice_pitch_bytes + number % rows * pitch_bytes;
    return {begin, begin + width_bytes};
  }

  GS_HD bool contains(int64_t byte) const {
    int64_t rest = byte - offset_bytes;
    if (rest < 0) return false;
    if (slices > 1) rest -= std::min(rest / slice_pitch_bytes, slices - 1) * slice_pitch_bytes;
    if (rows > 1) rest -= std::min(rest / pitch_bytes, rows - 1) * pitch_bytes;
    return rest < width_bytes;
  }

  bool operator==(const Footprint&) const = default;
};

}  // namespace gridscope
