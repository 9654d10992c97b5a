// An array's range, mean and counts of NaN and Inf in one pass, and its histogram.
#pragma once

#include <optional>

#include "gpu/array/array_view.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/device/device.hpp"
#include "gpu/picture/color_scale.hpp"

namespace gridscope {

// Over the scalars of all lanes, or the magnitudes of complex numbers.
struct ArrayStatistics {
  int64_t finite = 0;
  int64_t nan = 0;
  int64_t inf = 0;
  int64_t unwritten = 0;  // in the array's gaps
  // These are of the finite values, and mean nothing where there are none.
  Number min;
  Number max;
  double mean = 0;
  double least_positive = INFINITY;  // where a logarithmic scale starts

  void merge(const ArrayStatistics& other);
};

ArrayStatistics statistics_of(Device& device, const ArrayView& array, Progress& progress,
                              std::optional<int> lane = {});

inline constexpr int max_histogram_bins = 256;

// Bins of equal width along a colour scale. NaN and Inf are in none of the counts.
struct Histogram {
  std::vector<int64_t> bins;
  int64_t below = 0;
  int64_t above = 0;
};

Histogram histogram_of(Device& device, const ArrayView& array, const ColorScale& scale, int bins,
                       Progress& progress, std::optional<int> lane = {});

}  // namespace gridscope
