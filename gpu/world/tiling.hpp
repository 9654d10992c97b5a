// Slots of memory as square tiles in rows.
#pragma once

#include <glm/vec2.hpp>

#include <algorithm>

#include "gpu/core/host_device.hpp"

namespace gridscope {

// Where there are more slots than pixels, a tile stands for several.
struct Tiling {
  glm::ivec2 origin{0};
  int64_t slots = 0;
  int64_t slots_per_tile = 1;
  int columns = 1;
  int tile_pixels = 1;

  static Tiling fitting(int64_t slots, glm::ivec2 origin, glm::ivec2 size);

  // The first slot of the tile at a pixel; -1 if there is none.
  GS_HD int64_t slot_at(glm::ivec2 pixel) const {
    const glm::ivec2 tile = (pixel - origin) / tile_pixels;
    const int64_t slot = (int64_t{tile.y} * columns + tile.x) * slots_per_tile;
    return pixel.x < origin.x || pixel.y < origin.y || tile.x >= columns || slot >= slots ? -1
                                                                                          : slot;
  }
  glm::ivec2 corner_of(int64_t slot) const {
    const int64_t tile = slot / slots_per_tile;
    return origin + glm::ivec2(tile % columns, tile / columns) * tile_pixels;
  }
  // A tile without the gap that follows it.
  GS_HD int inner_pixels() const {
    return tile_pixels - (tile_pixels >= 4 ? 1 : 0) - tile_pixels / 16;
  }
  GS_HD glm::ivec2 in_tile(glm::ivec2 pixel) const { return (pixel - origin) % tile_pixels; }
  GS_HD bool in_gap(glm::ivec2 pixel) const {
    return std::max(in_tile(pixel).x, in_tile(pixel).y) >= inner_pixels();
  }
};

}  // namespace gridscope
