// Seeded footprints, and the byte-by-byte sets that they stand for.
#pragma once

#include <random>
#include <vector>

#include "gpu/core/footprint.hpp"

namespace gridscope {

inline int64_t pick(std::mt19937& random, int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random() % (high - low + 1));
}

// One, two or three dimensions, often at a pitch of 16 so that footprints share it.
inline Footprint random_footprint(std::mt19937& random, int64_t size_bytes) {
  for (;;) {
    const int64_t dimensions = pick(random, 1, 3);
    Footprint made{pick(random, 0, size_bytes - 1), pick(random, 1, dimensions == 1 ? 120 : 12)};
    if (dimensions > 1) {
      made.rows = pick(random, 1, dimensions == 2 ? 40 : 5);
      made.pitch_bytes = random() % 2 == 0 ? 16 : made.width_bytes + pick(random, 0, 30);
    }
    if (dimensions > 2) {
      made.slices = pick(random, 2, 8);
      made.slice_pitch_bytes = made.rows * made.pitch_bytes + pick(random, 0, 2) * 5;
    }
    if (made.span().end <= size_bytes) return made;
  }
}

inline std::vector<int64_t> bytes_of(const Footprint& footprint) {
  std::vector<int64_t> bytes;
  for (int64_t slice = 0; slice < footprint.slices; ++slice) {
    for (int64_t row = 0; row < footprint.rows; ++row) {
      for (int64_t i = 0; i < footprint.width_bytes; ++i) {
        bytes.push_back(footprint.offset_bytes + slice * footprint.slice_pitch_bytes +
                        row * footprint.pitch_bytes + i);
      }
    }
  }
  return bytes;
}

}  // namespace gridscope
