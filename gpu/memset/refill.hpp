// Replays part of a memset, for history. Unlike CUDA's calls it takes any alignment.
#pragma once

#include "gpu/device/device.hpp"

namespace gridscope {

// Sets the footprint's bytes that lie in `range`. Each row repeats `pattern`, low byte first.
void refill(Device& device, std::byte* allocation, const Footprint& footprint, uint32_t pattern,
            ByteRange range);

// An item is `part_bytes` of one row.
struct RefillKernel {
  std::byte* allocation = nullptr;
  Footprint footprint;
  uint32_t pattern = 0;
  ByteRange range;
  int64_t first_row = 0;
  int64_t part_bytes = 0;
  int64_t parts_in_row = 0;

  GS_HD void operator()(int64_t item) const {
    const ByteRange row = footprint.row(first_row + item / parts_in_row);
    const int64_t begin = std::max(row.begin, range.begin) + item % parts_in_row * part_bytes;
    fill(row.begin, begin, std::min(begin + part_bytes, std::min(row.end, range.end)));
  }

  GS_HD void fill(int64_t row_begin, int64_t begin, int64_t end) const {
    // The pattern as it lies in an aligned word.
    const auto word =
        static_cast<uint32_t>(pattern * uint64_t{0x100000001} >> 8 * (-row_begin & 3));
    std::byte* const bytes = allocation;
    for (; begin < end && (begin & 3) != 0; ++begin) {
      bytes[begin] = static_cast<std::byte>(word >> 8 * (begin & 3));
    }
    for (; begin + 4 <= end; begin += 4) *reinterpret_cast<uint32_t*>(bytes + begin) = word;
    for (; begin < end; ++begin) bytes[begin] = static_cast<std::byte>(word >> 8 * (begin & 3));
  }
};

}  // namespace gridscope
