#include "gpu/world/memory_picture.hpp"

namespace gridscope {

Tiling Tiling::fitting(int64_t slots, glm::ivec2 origin, glm::ivec2 size) {
  const int width = std::max(size.x, 1);
  const int height = std::max(size.y, 1);
  constexpr int largest_tile = 48;
  const int64_t pixels = int64_t{width} * height;
  Tiling tiling{.origin = origin,
                .slots = slots,
                .slots_per_tile = std::max<int64_t>(divide_up(slots, pixels), 1),
                .tile_pixels = largest_tile};
  const int64_t tiles = divide_up(slots, tiling.slots_per_tile);
  int& side = tiling.tile_pixels;
  while (side > 1 && int64_t{width / side} * (height / side) < tiles) --side;
  tiling.columns = std::max(width / side, 1);
  return tiling;
}

ColorKey paint_hash_table(Device& device, const GridSource& grid, ThemeName theme,
                          const Region& region, const Tiling& tiling) {
  const Palette palette = palette_of(theme);
  const std::array lengths{rgb(0x3F7FBF), rgb(0x5EC9B0), rgb(0xF0E442), rgb(0xF0703C)};
  for_each(device, region.count(),
           PaintHashTable{region, tiling, grid.blocks,
                          grid.user_table ? grid.user_table->slots : nullptr, palette, lengths});
  return {.title = grid.user_table ? "Keys in the cluster" : "Reads to find the key",
          .swatches = {{"empty", palette.inactive},
                       {"1", lengths[0]},
                       {"2", lengths[1]},
                       {"3-4", lengths[2]},
                       {"5+", lengths[3]}}};
}

void paint_node_pool(Device& device, const WorldColors& colors, ThemeName theme,
                     const Region& region, const Tiling& tiling) {
  const BlockGrid& grid = colors.blocks.grid;
  const auto layer_columns = static_cast<int32_t>(std::ceil(std::sqrt(grid.side.z)));
  PaintNodePool paint{region,       tiling, grid, colors.nodes, colors.scenery, palette_of(theme),
                      layer_columns};
  if (tiling.inner_pixels() < std::max(grid.side.x, grid.side.y) * layer_columns) {
    const int64_t size_bytes = divide_up(tiling.slots, tiling.slots_per_tile) * sizeof(uint64_t);
    auto* largest = reinterpret_cast<uint64_t*>(device.scratch(size_bytes));
    device.fill(largest, 0xFF, size_bytes);
    const int64_t slots = grid.slots == nullptr ? grid.count : grid.slot_count;
    for_each(device, slots * grid.nodes_per_block(),
             FindLargest{grid, colors.nodes.field, tiling.slots_per_tile, largest});
    paint.largest = largest;
  }
  for_each(device, region.count(), paint);
}

}  // namespace gridscope
