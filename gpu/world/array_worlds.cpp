#include "gpu/world/array_worlds.hpp"

namespace gridscope {

DenseVolume::DenseVolume(Device& device, CopyVolume copy) : side_(copy.side) {
  const int64_t count = int64_t{side_.x} * side_.y * side_.z;
  values_ = device.allocate(count * int64_t{sizeof(float)});
  copy.to = values_.data<float>();
  for_each(device, count, copy, 1 << 14);
}

World DenseVolume::world(const std::string& field) const {
  constexpr int64_t size = sizeof(float);
  const FieldBytes bytes{.first = values_.data(),
                         .node_strides_bytes = {size, size * side_.x, size * side_.x * side_.y},
                         .lanes = 1};
  const BlockGrid grid{.side = side_, .count = 1, .slot_count = 1, .dense = values_.data<float>()};
  // A fitted camera looks a little below the middle, so the top needs room.
  const Bounds box = grid.box_of(glm::ivec3(0));
  return world_of({.blocks = grid, .fields = {{.name = field, .values = {bytes}}}},
                  box.grown(0.03F * box.size()));
}

PointFacts measure_points(Device& device, const PointCloud& points) {
  struct Both {
    PointRanges ranges;
    uint64_t left_out = 0;
  } both;
  auto* found = reinterpret_cast<Both*>(device.scratch(sizeof both));
  device.upload(found, {.width_bytes = sizeof both}, &both);
  const int64_t threads =
      device.is_cuda() ? std::min<int64_t>(points.count, 1 << 18) : host_thread_count();
  for_each(device, threads, MeasurePoints{points, threads, &found->ranges, &found->left_out}, 1);
  device.download(&both, found, sizeof both);
  return {both.ranges, static_cast<int64_t>(both.left_out)};
}

World world_of(PointCloud points, int dim, const PointFacts& facts, double size) {
  glm::dvec3 low(0);
  glm::dvec3 high(0);
  for (int axis = 0; axis < dim; ++axis) {
    low[axis] = facts.ranges.axes.at(axis).low();
    high[axis] = facts.ranges.axes.at(axis).high();
  }
  const double diagonal = glm::distance(low, high) > 1e-12 ? glm::distance(low, high) : 1;
  if (glm::length(low + high) > 200 * diagonal) points.origin = (low + high) / 2.0;
  // A flat cloud is as dense as its points are on that plane.
  const auto count = static_cast<double>(std::max<int64_t>(points.count - facts.left_out, 1));
  const glm::dvec3 extent = high - low;
  const double in_space = std::cbrt(extent.x * extent.y * extent.z / count);
  const double on_plane =
      std::sqrt(std::max({extent.x * extent.y, extent.y * extent.z, extent.x * extent.z}) / count);
  const double spacing = std::max({in_space, on_plane, diagonal / count});
  points.radius = static_cast<float>(size * std::min(0.22 * spacing, diagonal / 80));
  const auto cell_width = static_cast<float>(std::max<double>(diagonal / 32, points.radius));
  const Bounds bounds =
      Bounds{low - points.origin, high - points.origin}.grown(glm::vec3(diagonal / 80));
  World world = world_of({.blocks = {.dim = dim, .cell_width = cell_width}}, bounds);
  world.points = points;
  world.point_colors = facts.ranges.colors;
  world.points_left_out = facts.left_out;
  return world;
}

}  // namespace gridscope
