#include "gpu/array/runs.hpp"

#include <algorithm>
#include <ranges>

namespace gridscope {
namespace {

struct Axis {
  int64_t extent = 1;
  int64_t stride_bytes = 0;
};

// Components of one format at even steps within an element.
struct Series {
  Component first;
  Axis axis;
};

std::vector<Series> series_of(const std::vector<Component>& components) {
  std::vector<Series> all;
  for (const Component& component : components) {
    const auto continued = std::ranges::find_if(
        all.rbegin(), all.rend(),
        [&](const Series& series) { return series.first.scalar == component.scalar; });
    if (continued != all.rend()) {
      Axis& axis = continued->axis;
      const int64_t distance = component.offset_bytes - continued->first.offset_bytes;
      if (axis.extent == 1) axis.stride_bytes = distance;
      if (distance == axis.extent * axis.stride_bytes) {
        ++axis.extent;
        continue;
      }
    }
    all.push_back({component});
  }
  return all;
}

// By rising stride, with each axis that only continues the one before merged into it.
std::vector<Axis> merged(std::vector<Axis> axes) {
  std::ranges::sort(axes, {}, &Axis::stride_bytes);
  std::vector<Axis> result;
  for (const Axis& axis : axes) {
    if (!result.empty() && axis.stride_bytes == result.back().extent * result.back().stride_bytes) {
      result.back().extent *= axis.extent;
    } else {
      result.push_back(axis);
    }
  }
  return result;
}

Runs runs_of_series(const ArrayView& array, const Series& series) {
  Runs runs{array.allocation, {series.first.scalar, series.first.magnitude}};
  runs.starts.offset_bytes = array.layout.span().begin + series.first.offset_bytes;
  std::vector<Axis> axes{series.axis};
  for (int i = 0; i < array.layout.rank; ++i) {
    const Axis axis{array.layout.extents[i], array.layout.strides_bytes[i]};
    if (axis.stride_bytes == 0) runs.repeats *= axis.extent;
    if (axis.stride_bytes != 0 && axis.extent > 1) {
      axes.push_back({axis.extent, std::abs(axis.stride_bytes)});
    }
  }
  if (series.axis.extent == 1 && axes.size() > 1) axes.erase(axes.begin());
  axes = merged(std::move(axes));

  // The run is the tightest axis that keeps a warp busy, or else the longest.
  constexpr int64_t warp = 32;
  const auto along = std::ranges::max_element(
      axes, {}, [=](const Axis& axis) { return std::min(axis.extent, +warp); });
  runs.length = along->extent;
  runs.step_bytes = along->stride_bytes;
  axes.erase(along);
  for (const Axis& axis : axes | std::views::reverse) {
    runs.starts.extents.at(runs.starts.rank) = axis.extent;
    runs.starts.strides_bytes.at(runs.starts.rank++) = axis.stride_bytes;
  }
  return runs;
}

}  // namespace

std::vector<Runs> runs_of(const ArrayView& array, std::optional<int> lane) {
  std::vector<Runs> all;
  if (array.layout.count() == 0) return all;
  for (const Series& series : series_of(components_of(array.type, lane))) {
    all.push_back(runs_of_series(array, series));
    all.back().gaps = array.gaps;
  }
  return all;
}

}  // namespace gridscope
