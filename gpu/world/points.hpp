// Points whose coordinates lie in any array, and the kernels that measure and draw them.
#pragma once

#include "gpu/array/gaps.hpp"
#include "gpu/world/draw_kernels.hpp"

namespace gridscope {

// One number of each point.
struct PointColumn {
  const std::byte* first = nullptr;  // null for zero
  int64_t stride_bytes = 0;
  Scalar scalar = Scalar::f32;
  int32_t lanes = 1;  // of several, it is their length
  int64_t lane_stride_bytes = 0;

  GS_HD double at(int64_t point) const {
    if (first == nullptr) return 0;
    const std::byte* bytes = first + point * stride_bytes;
    if (lanes == 1) return load_double(scalar, bytes);
    double squares = 0;
    for (int i = 0; i < lanes; ++i) {
      const double part = load_double(scalar, bytes + i * lane_stride_bytes);
      squares += part * part;
    }
    return std::sqrt(squares);
  }
};

// Plain data that points into device memory.
struct PointCloud {
  int64_t count = 0;
  std::array<PointColumn, 3> axes;
  PointColumn colors;
  Gaps gaps;             // of the array that has x; a point in one is left out
  glm::dvec3 origin{0};  // is drawn at zero, so that floats hold points that are far from it
  float radius = 0;

  GS_HD bool is_written(int64_t point) const {
    return !gaps.contains(axes[0].first + point * axes[0].stride_bytes);
  }
  GS_HD glm::dvec3 at(int64_t point) const {
    return {axes[0].at(point), axes[1].at(point), axes[2].at(point)};
  }
  GS_HD glm::vec3 drawn_at(int64_t point) const { return at(point) - origin; }
};

// All bits set is empty.
struct PointRanges {
  std::array<Extremes, 3> axes;
  Extremes colors;
};

// For each thread, which takes every `threads`-th point.
struct MeasurePoints {
  PointCloud points;
  int64_t threads;
  PointRanges* ranges;
  uint64_t* left_out;

  GS_HD void operator()(int64_t thread) const {
    uint64_t missing = 0;
    glm::dvec4 low(INFINITY);
    glm::dvec4 high(-INFINITY);
    for (int64_t i = thread; i < points.count; i += threads) {
      const glm::dvec3 at = points.at(i);
      if (!points.is_written(i) || !(std::abs(at.x) + std::abs(at.y) + std::abs(at.z) < 1e15)) {
        ++missing;
        continue;
      }
      const double color = points.colors.at(i);
      const bool is_finite = std::isfinite(color);
      if (!is_finite) ranges->colors.add(color);
      low = glm::min(low, glm::dvec4(at, is_finite ? color : low.w));
      high = glm::max(high, glm::dvec4(at, is_finite ? color : high.w));
    }
    if (missing != 0) atomic_add(*left_out, missing);
    for (int i = 0; i < 4; ++i) {
      if (low[i] > high[i]) continue;
      Extremes& range = i < 3 ? ranges->axes[i] : ranges->colors;
      range.add(low[i]);
      range.add(high[i]);
    }
  }
};

// For each point.
struct SplatPoints {
  Canvas canvas;
  PointCloud points;
  Bounds clip;
  int threads;

  GS_HD void operator()(int64_t i) const {
    const int64_t point = threads == 1 ? i : i / threads;
    const glm::vec3 position = points.drawn_at(point);
    if (!clip.contains(position) || !points.is_written(point)) return;
    const glm::vec3 seen = canvas.lens.project(position);
    if (seen.z > canvas.lens.nearest + points.radius)
      canvas.sphere(seen, points.radius, static_cast<uint32_t>(point), share_of(i, threads),
                    Sighting::Kind::point);
  }
};

}  // namespace gridscope
