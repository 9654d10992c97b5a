// The order in which a search tries elements, and the nearest match that it has met.
#pragma once

#include <algorithm>

#include "gpu/core/host_device.hpp"

namespace gridscope {

struct Found {
  int64_t flat = -1;  // -1 if no element matches
  int64_t matches = 0;
};

struct Nearest {
  int64_t distance = INT64_MAX;  // from the start of the course
  int64_t matches = 0;

  GS_HD void merge(const Nearest& other) {
    distance = std::min(distance, other.distance);
    matches += other.matches;
  }
};

// Through `count` elements from `start` on, wrapping round. Plain data, so kernels take it by
// value.
struct Course {
  int64_t count = 0;
  int64_t start = 0;
  bool backwards = false;

  static Course through(int64_t count, int64_t start = 0, bool backwards = false) {
    return {count, count == 0 ? 0 : (start % count + count) % count, backwards};
  }

  GS_HD Nearest match_at(int64_t flat) const {
    const int64_t ahead = backwards ? start - flat : flat - start;
    return {ahead < 0 ? ahead + count : ahead, 1};
  }

  Found outcome(const Nearest& nearest) const {
    if (nearest.matches == 0) return {};
    return {through(count, backwards ? start - nearest.distance : start + nearest.distance).start,
            nearest.matches};
  }
};

}  // namespace gridscope
