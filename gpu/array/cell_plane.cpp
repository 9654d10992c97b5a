#include "gpu/array/cell_plane.hpp"

#include <bit>
#include <cmath>

namespace gridscope {
namespace {

constexpr double screen_aspect = 1.5;  // width over height
constexpr int64_t most_unfolded_aspect = 64;

int64_t power_of_two_near(double value) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(value * 0.7, 1.0))));
}

void fold_into_strips(CellPlane& plane, bool one_axis) {
  const bool wide = plane.tile_columns > plane.tile_rows;
  int64_t& length = wide ? plane.tile_columns : plane.tile_rows;
  const int64_t thickness = wide ? plane.tile_rows : plane.tile_columns;
  if (length <= (one_axis ? 16 : most_unfolded_aspect) * static_cast<double>(thickness)) return;
  plane.fold = wide ? CellPlane::Fold::columns : CellPlane::Fold::rows;
  plane.gap = one_axis ? 0 : divide_up(thickness, 4);
  const double area = static_cast<double>(length) * (thickness + plane.gap);
  const int64_t strip =
      power_of_two_near(std::sqrt(wide ? area * screen_aspect : area / screen_aspect));
  plane.tile_count = divide_up(length, strip);
  plane.tiles_across = wide ? 1 : plane.tile_count;
  plane.tiles.rank = 1;
  plane.tiles.extents[0] = plane.tile_count;
  plane.tiles.strides_bytes[0] = strip * (wide ? plane.column_stride : plane.row_stride);
  (wide ? plane.last_columns : plane.last_rows) = length - (plane.tile_count - 1) * strip;
  length = strip;
}

void arrange_tiles(CellPlane& plane) {
  plane.gap = divide_up(std::min(plane.tile_rows, plane.tile_columns), 6);
  const double ideal = std::sqrt(screen_aspect * plane.tile_count * (plane.tile_rows + plane.gap) /
                                 (plane.tile_columns + plane.gap));
  // Each row of tiles holds whole runs of the fastest tiled axis, where that looks sensible.
  const int64_t run = plane.tiles.extents[plane.tiles.rank - 1];
  const int64_t unit = run <= 2 * ideal ? run : 1;
  plane.tiles_across =
      std::clamp<int64_t>(std::llround(ideal / unit) * unit, unit, plane.tile_count);
}

}  // namespace

bool Slicing::is_fixed(int axis) const {
  return axis != row_axis && axis != column_axis && std::ranges::count(tiled_axes, axis) == 0;
}

CellPlane CellPlane::of(const Layout& layout, const Slicing& slicing, bool may_fold) {
  if (layout.count() == 0) return {.tile_count = 0};
  CellPlane plane{.tiles = {.offset_bytes = layout.offset_bytes}};
  for (int axis = 0; axis < layout.rank; ++axis) {
    const int64_t extent = layout.extents[axis];
    const int64_t stride = layout.strides_bytes[axis];
    if (axis == slicing.row_axis) {
      plane.tile_rows = plane.last_rows = extent;
      plane.row_stride = stride;
    } else if (axis == slicing.column_axis) {
      plane.tile_columns = plane.last_columns = extent;
      plane.column_stride = stride;
    } else if (slicing.is_fixed(axis)) {
      plane.tiles.offset_bytes += slicing.at[axis] * stride;
    } else {
      plane.tiles.extents[plane.tiles.rank] = extent;
      plane.tiles.strides_bytes[plane.tiles.rank++] = stride;
    }
  }
  plane.tile_count = plane.tiles.count();
  if (plane.tile_count > 1) {
    arrange_tiles(plane);
  } else if (may_fold) {
    fold_into_strips(plane, slicing.row_axis < 0);
  }
  return plane;
}

std::optional<int64_t> CellPlane::offset_at(int64_t x, int64_t y) const {
  std::optional<int64_t> found;
  for_offsets({x, y, x + 1, y + 1}, [&](int64_t offset) { found = offset; });
  return found;
}

CellRect CellPlane::cell_of(const Slicing& slicing, std::span<const int64_t> index) const {
  int64_t x = slicing.column_axis < 0 ? 0 : index[slicing.column_axis];
  int64_t y = slicing.row_axis < 0 ? 0 : index[slicing.row_axis];
  int64_t tile = x / tile_columns + y / tile_rows;  // 0 unless folded
  for (int axis = 0, tiled = 0; axis < std::ssize(index) && fold == Fold::none; ++axis) {
    if (axis == slicing.row_axis || axis == slicing.column_axis || slicing.is_fixed(axis)) continue;
    tile = tile * tiles.extents[tiled++] + index[axis];
  }
  const CellRect rect = rect_of_tile(tile % tiles_across, tile / tiles_across);
  x = rect.left + x % tile_columns;
  y = rect.top + y % tile_rows;
  return {x, y, x + 1, y + 1};
}

}  // namespace gridscope
