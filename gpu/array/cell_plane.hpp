// Lays an array of any rank out as a plane of cells: two axes across, the others fixed or tiled.
#pragma once

#include <optional>

#include "gpu/core/layout.hpp"

namespace gridscope {

struct Slicing {
  int row_axis = -1;  // -1 for none
  int column_axis = -1;
  std::vector<int> tiled_axes;
  Index at;  // a whole index; it fixes the axes that have none of those roles

  bool is_fixed(int axis) const;
  bool operator==(const Slicing&) const = default;
};

// Cells [left, right) × [top, bottom).
struct CellRect {
  int64_t left = 0;
  int64_t top = 0;
  int64_t right = 0;
  int64_t bottom = 0;

  bool operator==(const CellRect&) const = default;
};

// Equal tiles in reading order. Plain data, so kernels take it by value. Made from the layout
// Layout::dense(1, shape), its offsets are flat indices.
struct CellPlane {
  // An array that would be a hairline is cut into strips, which become the tiles.
  enum class Fold { none, rows, columns };

  int64_t tile_rows = 1;
  int64_t tile_columns = 1;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
  Layout tiles;  // where each tile's first cell lies
  int64_t tile_count = 1;
  int64_t tiles_across = 1;
  int64_t gap = 0;  // cells between tiles
  Fold fold = Fold::none;
  int64_t last_rows = 1;  // the last strip may be shorter
  int64_t last_columns = 1;

  static CellPlane of(const Layout& layout, const Slicing& slicing, bool may_fold = true);

  GS_HD int64_t columns() const { return tiles_across * (tile_columns + gap) - gap; }
  GS_HD int64_t rows() const {
    return divide_up(tile_count, tiles_across) * (tile_rows + gap) - gap;
  }

  GS_HD CellRect rect_of_tile(int64_t tile_x, int64_t tile_y) const {
    const bool last = tile_y * tiles_across + tile_x == tile_count - 1;
    const int64_t left = tile_x * (tile_columns + gap);
    const int64_t top = tile_y * (tile_rows + gap);
    return {left, top, left + (last ? last_columns : tile_columns),
            top + (last ? last_rows : tile_rows)};
  }

  // The columns and rows of tiles that `rect` reaches.
  GS_HD CellRect tiles_in(const CellRect& rect) const {
    if (rect.right <= 0 || rect.bottom <= 0 || tile_count == 0) return {};
    if (tile_count == 1) return {0, 0, 1, 1};
    return {std::max<int64_t>(rect.left, 0) / (tile_columns + gap),
            std::max<int64_t>(rect.top, 0) / (tile_rows + gap),
            std::min(divide_up(rect.right, tile_columns + gap), tiles_across),
            divide_up(rect.bottom, tile_rows + gap)};
  }

  // Calls visit(offset) for each cell of `rect` that holds an element.
  template <class Visit>
  GS_HD void for_offsets(const CellRect& rect, const Visit& visit) const {
    const CellRect reached = tiles_in(rect);
    for (int64_t tile_y = reached.top; tile_y < reached.bottom; ++tile_y) {
      for (int64_t tile_x = reached.left; tile_x < reached.right; ++tile_x) {
        const int64_t number = tile_y * tiles_across + tile_x;
        if (number >= tile_count) return;
        const CellRect tile = rect_of_tile(tile_x, tile_y);
        const int64_t left = std::max(rect.left, tile.left);
        const int64_t top = std::max(rect.top, tile.top);
        for_block(tiles.offset_of_flat(number) + (top - tile.top) * row_stride +
                      (left - tile.left) * column_stride,
                  std::min(rect.bottom, tile.bottom) - top, std::min(rect.right, tile.right) - left,
                  visit);
      }
    }
  }

  // The inner loop takes the shorter stride, so that a transposed array reads whole sectors too.
  template <class Visit>
  GS_HD void for_block(int64_t first, int64_t rows, int64_t columns, const Visit& visit) const {
    const bool by_rows = std::abs(column_stride) <= std::abs(row_stride);
    const int64_t inner_stride = by_rows ? column_stride : row_stride;
    const int64_t outer_stride = by_rows ? row_stride : column_stride;
    for (int64_t outer = 0; outer < (by_rows ? rows : columns); ++outer) {
      for (int64_t inner = 0; inner < (by_rows ? columns : rows); ++inner) {
        visit(first + outer * outer_stride + inner * inner_stride);
      }
    }
  }

  std::optional<int64_t> offset_at(int64_t x, int64_t y) const;
  // The cell that shows this index, once the slicing's fixed axes are at it too.
  CellRect cell_of(const Slicing& slicing, std::span<const int64_t> index) const;

  bool operator==(const CellPlane&) const = default;
};

}  // namespace gridscope
