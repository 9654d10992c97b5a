// Plain arrays as worlds: a dense volume, and a cloud of points.
#pragma once

#include "gpu/array/component.hpp"
#include "gpu/world/world.hpp"

namespace gridscope {

// For each voxel, x fastest.
struct CopyVolume {
  const std::byte* first;
  std::array<int64_t, 3> strides_bytes;
  glm::ivec3 side;
  Component component;
  Gaps gaps;
  float* to;

  GS_HD void operator()(int64_t i) const {
    const auto number = static_cast<uint32_t>(i);
    const uint32_t row = number / side.x;
    const std::byte* element = first + (number - row * side.x) * strides_bytes[0] +
                               row % side.y * strides_bytes[1] + row / side.y * strides_bytes[2];
    const double value = component.read(element).value;
    // A finite double stays finite, and no NaN of the user's passes for a gap.
    constexpr double most = std::numeric_limits<float>::max();
    to[i] = gaps.cut(element + component.offset_bytes, component.size_bytes())
                ? std::bit_cast<float>(no_value_bits)
            : std::isnan(value)
                ? NAN
                : static_cast<float>(std::isinf(value) ? value : std::clamp(value, -most, most));
  }
};

// A copy of three axes of an array as floats, whatever its type and strides.
class DenseVolume {
 public:
  static constexpr int64_t most_voxels = INT32_MAX;

  // `copy.to` is left to this.
  DenseVolume(Device& device, CopyVolume copy);
  World world(const std::string& field) const;

 private:
  glm::ivec3 side_;
  Buffer values_;
};

struct PointFacts {
  PointRanges ranges;
  int64_t left_out = 0;  // that were never written, or are not at a finite place
};
PointFacts measure_points(Device& device, const PointCloud& points);

// `size` scales the radius, which otherwise follows from how far apart the points are on average.
World world_of(PointCloud points, int dim, const PointFacts& facts, double size);

}  // namespace gridscope
