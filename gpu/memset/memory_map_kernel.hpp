// The colour of one pixel of the memory map, on either back end.
#pragma once

#include "gpu/memset/memory_map.hpp"

namespace gridscope {

inline constexpr int map_tile_pixels = 16;

// The marks that may reach a square of pixels, as a run of MemoryMapKernel::tile_marks.
struct MapTile {
  uint32_t begin = 0;
  uint32_t end = 0;
};

struct MapLane {
  Lane lane;
  int field = 0;
};

struct MemoryMapKernel {
  PictureView picture;
  Viewport viewport;
  MapGrid grid;
  MapStyle style;
  const std::byte* bytes = nullptr;
  ElementLocator locator;
  int64_t element_bytes = 1;
  ByteRange extent;                // of the array with its padding
  const MapLane* lanes = nullptr;  // by rising offset
  int lane_count = 0;
  const Mark* marks = nullptr;
  const uint32_t* tile_marks = nullptr;
  const MapTile* tiles = nullptr;
  int tiles_across = 0;

  GS_HD void operator()(int64_t pixel) const {
    const auto x = static_cast<int>(pixel % picture.width);
    const auto y = static_cast<int>(pixel / picture.width);
    const double column = viewport.cell_x(x + 0.5);
    const double row = viewport.cell_y(y + 0.5);
    const int64_t byte = grid.byte_at(column, row);
    if (byte < 0) {
      picture.pixels[pixel] = {style.palette.background};
      return;
    }
    const ElementLocator::Hit hit = locator.locate(byte);
    const Rgba color = cell_color(byte, hit, story_of(byte, x, y), x, y);
    picture.pixels[pixel] = {mix(color, style.palette.background, line_strength(column, row, hit))};
  }

 private:
  GS_HD ByteStory story_of(int64_t byte, int x, int y) const {
    const MapTile tile = tiles[y / map_tile_pixels * tiles_across + x / map_tile_pixels];
    ByteStory story;
    for (uint32_t i = tile.begin; i < tile.end && !story.settled; ++i) {
      const Mark& mark = marks[tile_marks[i]];
      if (mark.footprint.contains(byte)) story.take(mark);
    }
    return story;
  }

  // Null in a hole between a struct's fields.
  GS_HD const MapLane* lane_at(int64_t byte_in_element) const {
    int low = 0;
    for (int high = lane_count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (lanes[middle].lane.offset_bytes <= byte_in_element ? low : high) = middle;
    }
    const Lane lane = lanes[low].lane;
    const int64_t into = byte_in_element - lane.offset_bytes;
    return into >= 0 && into < size_of(lane.scalar) ? &lanes[low] : nullptr;
  }

  GS_HD Rgba cell_color(int64_t byte, ElementLocator::Hit hit, ByteStory story, int x,
                        int y) const {
    const Palette& palette = style.palette;
    const bool written = story.state != ByteState::unwritten;
    const Rgba of_write = style.coloring == MapColoring::writer ? palette.category(story.writer)
                                                                : color_of(story.state, palette);
    if (byte < extent.begin || byte >= extent.end) {
      return written ? mix(palette.inactive, of_write, 0.45F) : palette.inactive;
    }
    const MapLane* lane = hit.flat >= 0 ? lane_at(hit.byte_in_element) : nullptr;
    if (lane == nullptr) {
      const Pattern tinted{mix(palette.padding.base, of_write, 0.3F), of_write,
                           palette.padding.kind};
      return (written ? tinted : palette.padding).at(x, y);
    }
    if (style.coloring == MapColoring::field) {
      const Rgba of_field = palette.category(lane->field);
      const Pattern dotted{mix(palette.unwritten.base, of_field, 0.3F), of_field,
                           palette.unwritten.kind};
      return written ? of_field : dotted.at(x, y);
    }
    if (!written) return palette.unwritten.at(x, y);
    if (style.coloring != MapColoring::value) return of_write;
    return style.scale(load_double(lane->lane.scalar,
                                   bytes + byte - hit.byte_in_element + lane->lane.offset_bytes));
  }

  // Lines part rows and elements, and fainter ones bytes, once cells have room for them.
  GS_HD float line_strength(double column, double row, ElementLocator::Hit hit) const {
    const bool left_edge = (column - std::floor(column)) * viewport.cell_width < 1;
    const bool top_edge = (row - std::floor(row)) * viewport.cell_height < 1;
    const bool starts_element = hit.flat >= 0 && hit.byte_in_element == 0;
    if (top_edge && viewport.cell_height >= 7) return 0.7F;
    if (left_edge && starts_element && viewport.cell_width * element_bytes >= 7) return 0.7F;
    return left_edge && viewport.cell_width >= 10 ? 0.2F : 0;
  }
};

}  // namespace gridscope
