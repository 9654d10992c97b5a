// Between footprints and rectangles on the memory map.
#pragma once

#include "gpu/memset/memory_map.hpp"
#include "gpu/memset/memset.hpp"

namespace gridscope {

// The memset that covers a drag from one byte to another: the rectangle between them on the map,
// or else the run of addresses. It keeps the call, value and element size of `like`.
enum class DragShape { rectangle, run };
Memset memset_between(const MapGrid& grid, int64_t from_byte, int64_t to_byte, DragShape shape,
                      Memset like);

// What a memset asks for, whether or not CUDA takes it. It is cut to a size that can be drawn, and
// to one row where rows would overlap.
Footprint attempted_footprint(const Memset& memset);

struct CellBox {
  int64_t left = 0;
  int64_t top = 0;
  int64_t right = 0;
  int64_t bottom = 0;

  bool operator==(const CellBox&) const = default;
};

// The cells of a footprint, cut to `within`. Where that takes more than `most` boxes, it gives the
// one that bounds them.
std::vector<CellBox> boxes_of(const MapGrid& grid, const Footprint& footprint,
                              const CellBox& within, int64_t most);

}  // namespace gridscope
