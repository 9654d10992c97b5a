// Owns the device memory of one sparse grid: its hash table, its keys and its node pool.
#pragma once

#include "gpu/device/device.hpp"
#include "gpu/grid/grid_view.hpp"

namespace gridscope {

class GridStorage {
 public:
  GridStorage() = default;
  // An empty grid, with every node at its default.
  GridStorage(Device& device, int dim, float cell_width, int32_t block_capacity);
  // A copy of `grid` with room for more blocks. Header ids stay; hash slots change.
  GridStorage(Device& device, const GridView& grid, int32_t block_capacity);

  static int64_t size_bytes(int dim, int64_t block_capacity);
  // As it was made: whoever runs kernels on it keeps the counts from then on.
  const GridView& view() const { return view_; }

 private:
  Buffer slots_;
  Buffer keys_;
  Buffer previous_owners_;
  Buffer motion_;
  Buffer projection_;
  GridView view_;
};

// Makes the hash table say what the keys of the active blocks say.
void rehash(Device& device, const GridView& grid);

}  // namespace gridscope
