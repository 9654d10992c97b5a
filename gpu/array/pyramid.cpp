#include "gpu/array/pyramid.hpp"

#include "gpu/core/error.hpp"
#include "gpu/device/for_each.hpp"

namespace gridscope {
namespace {

// The finest level's nodes hold as many cells as a pixel can afford to read.
int finest_shift(const Device& device, const CellPlane& plane) {
  const int64_t affordable = device.is_cuda() ? 64 : 16;
  const int64_t thickness = std::max<int64_t>(std::min(plane.rows(), plane.columns()), 1);
  int64_t side = 2;
  while (side * std::min(side, thickness) < affordable) side *= 2;
  return std::countr_zero(static_cast<uint64_t>(side));
}

}  // namespace

void Pyramid::build(Device& device, const CellSource& source, int shift) {
  std::vector<PyramidLevel> levels;
  int64_t count = 0;
  do {
    const int64_t side = int64_t{1} << shift;
    levels.push_back({nullptr, divide_up(source.plane.columns(), side),
                      divide_up(source.plane.rows(), side), shift++});
    count += levels.back().columns * levels.back().rows;
  } while (levels.back().columns > 1 || levels.back().rows > 1);
  nodes_ = device.allocate(checked_multiply(count, sizeof(Summary), "the picture's summaries"));

  PyramidLevel below;
  auto* next = nodes_.data<Summary>();
  for (PyramidLevel& level : levels) {
    level.nodes = next;
    next += level.columns * level.rows;
    for_each(device, level.columns * level.rows, PyramidKernel{source, below, level});
    below = level;
  }
  levels_ = std::move(levels);
}

PyramidLevel Pyramid::level_for(Device& device, const CellSource& source, double cells_per_pixel) {
  const int finest = finest_shift(device, source.plane);
  const int fitting = std::ilogb(std::max(cells_per_pixel, 1.0));
  if (fitting < finest || source.plane.tile_count == 0) return {};
  if (levels_.empty()) build(device, source, finest);
  // One level finer than fits: with a single node for each pixel, edges would jump as one pans.
  return levels_[std::clamp<int>(fitting - 1 - finest, 0, std::ssize(levels_) - 1)];
}

}  // namespace gridscope
