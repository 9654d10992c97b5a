// A grid's hash table and node pool as pictures: every slot is a tile, in the order of memory.
#pragma once

#include "gpu/world/coloring.hpp"
#include "gpu/world/query_kernels.hpp"
#include "gpu/world/region.hpp"
#include "gpu/world/tiling.hpp"

namespace gridscope {

// Coloured by how many reads find each key; a tile of several slots shows the longest.
struct PaintHashTable {
  Region region;
  Tiling tiling;
  BlockGrid grid;
  const HashSlot* users;  // the user's own table, which is coloured by its clusters; or null
  Palette palette;
  std::array<Rgba, 4> lengths;  // 1, 2, 3 to 4, and more

  GS_HD void operator()(int64_t i) const {
    const auto x = static_cast<int>(i % region.width);
    const auto y = static_cast<int>(i / region.width);
    const int64_t first = tiling.slot_at({x, y});
    Rgba color = palette.background;
    if (first >= 0 && !tiling.in_gap({x, y})) {
      const int64_t end =
          grid.count == 0 ? 0 : std::min(first + tiling.slots_per_tile, tiling.slots);
      int32_t longest = 0;
      for (int64_t slot = first; slot < end; ++slot) {
        longest = std::max(
            longest, users != nullptr ? users[slot].padding : probe_length_at(grid.table, slot));
      }
      color = longest == 0 ? palette.inactive : lengths[longest > 4 ? 3 : std::min(longest, 3) - 1];
    }
    region.at(x, y) = {color};
  }
};

// For each node of the pool: offers its tile a word that is least for a NaN, and then for the value
// of the greatest size. So one bad node shows, however many share the tile.
struct FindLargest {
  BlockGrid grid;
  NodeField field;
  int64_t slots_per_tile;
  uint64_t* tiles;

  GS_HD static double value_of(uint64_t word) {
    return std::bit_cast<double>(~word >> 1 | ~word << 63);
  }
  GS_HD void operator()(int64_t i) const {
    const int64_t slot = i / grid.nodes_per_block();
    const auto bits = std::bit_cast<uint64_t>(
        field.value({slot, grid.offset_at(static_cast<int32_t>(i % grid.nodes_per_block()))}));
    offer(tiles[slot / slots_per_tile], ~(bits << 1 | bits >> 63));
  }
};

// A tile shows its nodes, the layers of a 3D block side by side; or, when small, their largest.
struct PaintNodePool {
  Region region;
  Tiling tiling;
  BlockGrid grid;
  NodeLook look;
  Scenery scenery;
  Palette palette;
  int32_t layer_columns;
  const uint64_t* largest = nullptr;  // by tile; null where there is room for each node

  GS_HD void operator()(int64_t i) const {
    const auto x = static_cast<int>(i % region.width);
    const auto y = static_cast<int>(i / region.width);
    const int64_t slot = tiling.slot_at({x, y});
    Rgba color = palette.background;
    if (slot >= 0 && !tiling.in_gap({x, y})) {
      const bool spare = grid.slots == nullptr && slot >= grid.count;
      color = spare ? palette.padding.at(x, y) : node_color(slot, x, y);
    }
    region.at(x, y) = {color};
  }

 private:
  GS_HD Rgba node_color(int64_t slot, int x, int y) const {
    const int inner = tiling.inner_pixels();
    const glm::ivec2 across = glm::ivec2(grid.side) * layer_columns;
    if (largest != nullptr) {
      return look.color(FindLargest::value_of(largest[slot / tiling.slots_per_tile]), scenery);
    }
    const int column = tiling.in_tile({x, y}).x * across.x / inner;
    const int row = tiling.in_tile({x, y}).y * across.y / inner;
    const glm::ivec3 offset(column % grid.side.x, grid.side.y - 1 - row % grid.side.y,
                            row / grid.side.y * layer_columns + column / grid.side.x);
    if (offset.z >= grid.side.z) return palette.background;
    return look.color(look.field.value({slot, offset}), scenery);
  }
};

// The tilings count from the region's corner. This one returns its legend.
ColorKey paint_hash_table(Device& device, const GridSource& grid, ThemeName theme,
                          const Region& region, const Tiling& tiling);
// `colors` must have a field for the nodes.
void paint_node_pool(Device& device, const WorldColors& colors, ThemeName theme,
                     const Region& region, const Tiling& tiling);

}  // namespace gridscope
