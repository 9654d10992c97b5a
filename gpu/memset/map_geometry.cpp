#include "gpu/memset/map_geometry.hpp"

#include <ranges>

namespace gridscope {
namespace {

// Cuts a run of addresses at the map's rows: a first row, whole rows, and a last row.
void add_run(std::vector<CellBox>& boxes, const MapGrid& grid, ByteRange run) {
  const int64_t left = grid.column_of(run.begin);
  const int64_t right = grid.column_of(run.end - 1) + 1;
  int64_t top = grid.row_of(run.begin);
  int64_t bottom = grid.row_of(run.end - 1) + 1;
  if (bottom - top == 1) return boxes.push_back({left, top, right, bottom});
  if (left > 0) boxes.push_back({left, top, grid.row_bytes, top + 1}), ++top;
  if (right < grid.row_bytes) boxes.push_back({0, bottom - 1, right, bottom}), --bottom;
  if (top < bottom) boxes.push_back({0, top, grid.row_bytes, bottom});
}

// Nothing if that takes more than `most` boxes.
std::optional<std::vector<CellBox>> exact_boxes(const MapGrid& grid, const Footprint& footprint,
                                                ByteRange seen, int64_t most) {
  const auto rows = std::views::iota(int64_t{0}, footprint.rows * footprint.slices);
  const auto rows_where = [&](const auto& holds) -> int64_t {
    return std::ranges::partition_point(rows, holds) - rows.begin();
  };
  const int64_t last = rows_where([&](int64_t i) { return footprint.row(i).begin < seen.end; });
  std::vector<CellBox> boxes;
  for (int64_t i = rows_where([&](int64_t j) { return footprint.row(j).end <= seen.begin; });
       i < last;) {
    if (std::ssize(boxes) >= most) return std::nullopt;
    const ByteRange row = footprint.row(i);
    const int64_t stacked = std::min(footprint.rows - i % footprint.rows, last - i);
    if (footprint.pitch_bytes == footprint.width_bytes) {
      add_run(boxes, grid, {row.begin, row.begin + stacked * row.size()});
      i += stacked;
      continue;
    }
    const std::size_t before = boxes.size();
    add_run(boxes, grid, row);
    const int64_t count = footprint.pitch_bytes == grid.row_bytes ? stacked : 1;
    for (CellBox& box : std::span(boxes).subspan(before)) box.bottom += count - 1;
    i += count;
  }
  return boxes;
}

}  // namespace

Memset memset_between(const MapGrid& grid, int64_t from_byte, int64_t to_byte, DragShape shape,
                      Memset like) {
  const int64_t size = std::clamp<int64_t>(like.element_bytes, 1, 4);
  ByteRange first_row{std::min(from_byte, to_byte), std::max(from_byte, to_byte) + 1};
  like.height = 1;
  if (shape == DragShape::rectangle && form_of(like.call).dimensions > 1) {
    const auto [top, bottom] = std::minmax({grid.row_of(from_byte), grid.row_of(to_byte)});
    const auto [left, right] = std::minmax({grid.column_of(from_byte), grid.column_of(to_byte)});
    const int64_t start = top * grid.row_bytes - grid.lead_bytes;
    first_row = {std::max<int64_t>(start + left, 0), start + right + 1};
    like.height = bottom - top + 1;
    like.pitch_bytes = grid.row_bytes;
  }
  like.offset_bytes = first_row.begin / size * size;
  like.width = divide_up(first_row.end - like.offset_bytes, size);
  like.slice_rows = like.call == MemsetCall::volume ? std::max(like.slice_rows, like.height) : 0;
  return like;
}

Footprint attempted_footprint(const Memset& memset) {
  const auto within = [](int64_t value, int64_t most) {
    return std::clamp<int64_t>(value, 0, most);
  };
  constexpr int64_t farthest = int64_t{1} << 48;
  Footprint asked{within(memset.offset_bytes, farthest),
                  within(memset.width, farthest) * within(memset.element_bytes, 16)};
  if (asked.width_bytes == 0 || memset.height < 1 || memset.depth < 1) return {};
  asked.pitch_bytes = within(memset.pitch_bytes, farthest);
  if (asked.pitch_bytes < asked.width_bytes) return asked;
  asked.rows = within(memset.height, farthest / asked.pitch_bytes);
  if (memset.slice_rows < asked.rows) return asked;
  asked.slice_pitch_bytes =
      within(memset.slice_rows, farthest / asked.pitch_bytes) * asked.pitch_bytes;
  asked.slices = within(memset.depth, farthest / asked.slice_pitch_bytes);
  return asked;
}

std::vector<CellBox> boxes_of(const MapGrid& grid, const Footprint& footprint,
                              const CellBox& within, int64_t most) {
  if (footprint.size_bytes() == 0) return {};
  const ByteRange seen{within.top * grid.row_bytes - grid.lead_bytes,
                       within.bottom * grid.row_bytes - grid.lead_bytes};
  std::optional<std::vector<CellBox>> boxes = exact_boxes(grid, footprint, seen, most);
  if (!boxes) {
    const ByteRange span = footprint.span();
    boxes.emplace().push_back(
        {0, grid.row_of(span.begin), grid.row_bytes, grid.row_of(span.end - 1) + 1});
  }
  for (CellBox& box : *boxes) {
    box = {std::max(box.left, within.left), std::max(box.top, within.top),
           std::min(box.right, within.right), std::min(box.bottom, within.bottom)};
  }
  std::erase_if(*boxes,
                [](const CellBox& box) { return box.left >= box.right || box.top >= box.bottom; });
  return *std::move(boxes);
}

}  // namespace gridscope
