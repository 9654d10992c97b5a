#include "gpu/memset/memory_map.hpp"

#include <cstring>
#include <numeric>

#include "gpu/device/for_each.hpp"
#include "gpu/memset/memory_map_kernel.hpp"

namespace gridscope {
namespace {

// Lists, for each tile of the picture, the marks that can matter there, by halving the picture.
class TileLists {
 public:
  TileLists(PictureView picture, const Viewport& viewport, const MapGrid& grid,
            std::span<const Mark> marks)
      : across(static_cast<int>(divide_up(picture.width, map_tile_pixels))),
        viewport_(viewport),
        grid_(grid),
        marks_(marks) {
    const auto down = static_cast<int>(divide_up(picture.height, map_tile_pixels));
    tiles.resize(int64_t{across} * down);
    std::vector<uint32_t> all(marks.size());
    std::iota(all.begin(), all.end(), 0);
    divide({0, 0, across, down}, all);
  }

  int across;
  std::vector<MapTile> tiles;
  std::vector<uint32_t> tile_marks;

 private:
  struct Box {
    int x0, y0, x1, y1;  // tiles
  };

  std::vector<uint32_t> reaching(const Box& box, std::span<const uint32_t> candidates) const {
    constexpr int side = map_tile_pixels;
    const Footprint cells =
        grid_.cells_under(viewport_, box.x0 * side, box.y0 * side, box.x1 * side, box.y1 * side);
    std::vector<uint32_t> near;
    if (cells.size_bytes() == 0) return near;
    ByteStory of_every_cell;
    for (const uint32_t position : candidates) {
      const Mark& mark = marks_[position];
      if (!may_overlap(mark.footprint, cells)) continue;
      near.push_back(position);
      if (surely_contains(mark.footprint, cells)) of_every_cell.take(mark);
      if (of_every_cell.settled) break;
    }
    return near;
  }

  void divide(const Box& box, std::span<const uint32_t> candidates) {
    constexpr std::size_t short_list = 3;
    const std::vector<uint32_t> near = reaching(box, candidates);
    const auto [x0, y0, x1, y1] = box;
    if (near.size() > short_list && (x1 - x0 > 1 || y1 - y0 > 1)) {
      const bool wide = x1 - x0 > y1 - y0;
      const int cut = wide ? (x0 + x1) / 2 : (y0 + y1) / 2;
      divide(wide ? Box{x0, y0, cut, y1} : Box{x0, y0, x1, cut}, near);
      divide(wide ? Box{cut, y0, x1, y1} : Box{x0, cut, x1, y1}, near);
      return;
    }
    const MapTile tile{static_cast<uint32_t>(tile_marks.size()),
                       static_cast<uint32_t>(tile_marks.size() + near.size())};
    tile_marks.insert(tile_marks.end(), near.begin(), near.end());
    for (int y = y0; y < y1; ++y) std::fill_n(&tiles[y * across + x0], x1 - x0, tile);
  }

  const Viewport& viewport_;
  const MapGrid& grid_;
  std::span<const Mark> marks_;
};

std::vector<MapLane> lanes_of(const Type& type) {
  std::vector<MapLane> lanes;
  lanes.reserve(type.lane_count());
  for (int lane = 0; lane < type.lane_count(); ++lane) {
    lanes.push_back({type.lanes()[lane], field_number_of(type, lane)});
  }
  return lanes;
}

// Appends a table to the one upload that a frame makes, and returns its offset there.
template <class T>
int64_t append_table(std::vector<std::byte>& tables, const std::vector<T>& items) {
  const int64_t offset_bytes = round_up(std::ssize(tables), alignof(T));
  const auto bytes = std::as_bytes(std::span(items));
  tables.resize(offset_bytes);
  tables.insert(tables.end(), bytes.begin(), bytes.end());
  return offset_bytes;
}

}  // namespace

MapGrid MapGrid::of(const Target& target, int64_t row_bytes) {
  const int64_t size_bytes = target.array.allocation_bytes;
  if (row_bytes == 0) {
    const Rows rows = target.rows();
    const int64_t element_bytes = target.array.layout.element_bytes;
    const bool has_rows = rows.count > 1 && rows.pitch_bytes > element_bytes;
    // A power of two elements, and about twice as wide as high.
    const auto side_bytes = static_cast<int64_t>(std::sqrt(2.0 * size_bytes));
    const uint64_t elements = divide_up(std::max<int64_t>(side_bytes, 16), element_bytes);
    row_bytes =
        has_rows ? rows.pitch_bytes : static_cast<int64_t>(std::bit_ceil(elements)) * element_bytes;
  }
  const int64_t first_byte = target.array.layout.span().begin;
  return {row_bytes, (row_bytes - first_byte % row_bytes) % row_bytes, size_bytes};
}

Footprint MapGrid::cells_under(const Viewport& viewport, int x0, int y0, int x1, int y1) const {
  const auto within = [](double cell, int64_t count) {
    return static_cast<int64_t>(std::clamp(cell, 0.0, static_cast<double>(count)));
  };
  const int64_t left = within(viewport.cell_x(x0), row_bytes);
  const int64_t right = within(std::ceil(viewport.cell_x(x1)), row_bytes);
  const int64_t top = within(viewport.cell_y(y0), rows());
  const int64_t bottom = within(std::ceil(viewport.cell_y(y1)), rows());
  if (left == right || top == bottom) return {};
  return {top * row_bytes + left - lead_bytes, right - left, bottom - top, row_bytes};
}

int field_number_of(const Type& type, int lane) {
  if (!type.is_struct()) return lane;
  const auto after = std::ranges::upper_bound(type.fields(), type.lanes()[lane].offset_bytes, {},
                                              &Field::offset_bytes);
  return static_cast<int>(after - type.fields().begin()) - 1;
}

void paint_memory_map(Device& device, PictureView picture, const Viewport& viewport,
                      const MapGrid& grid, const Target& target, std::span<const Mark> marks,
                      const MapStyle& style) {
  if (picture.count() == 0) return;
  const Footprint in_sight = grid.cells_under(viewport, 0, 0, picture.width, picture.height);
  std::vector<Mark> visible;
  std::ranges::copy_if(marks, std::back_inserter(visible),
                       [&](const Mark& mark) { return may_overlap(mark.footprint, in_sight); });
  visible = without_repeats(visible);
  const TileLists lists(picture, viewport, grid, visible);

  std::vector<std::byte> tables;
  const int64_t lanes_at = append_table(tables, lanes_of(target.array.type));
  const int64_t marks_at = append_table(tables, visible);
  const int64_t tile_marks_at = append_table(tables, lists.tile_marks);
  const int64_t tiles_at = append_table(tables, lists.tiles);
  const Buffer buffer = device.upload_vector(tables);

  for_each(device, picture.count(),
           MemoryMapKernel{
               .picture = picture,
               .viewport = viewport,
               .grid = grid,
               .style = style,
               .bytes = target.array.allocation,
               .locator = ElementLocator(target.array.layout),
               .element_bytes = target.array.layout.element_bytes,
               .extent = target.extent(),
               .lanes = reinterpret_cast<const MapLane*>(buffer.data() + lanes_at),
               .lane_count = target.array.type.lane_count(),
               .marks = reinterpret_cast<const Mark*>(buffer.data() + marks_at),
               .tile_marks = reinterpret_cast<const uint32_t*>(buffer.data() + tile_marks_at),
               .tiles = reinterpret_cast<const MapTile*>(buffer.data() + tiles_at),
               .tiles_across = lists.across});
}

}  // namespace gridscope
