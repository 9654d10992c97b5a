// The index of a user's grid: a hash table built from an array of block coordinates, and checked.
#pragma once

#include "gpu/array/array_view.hpp"
#include "gpu/core/finding.hpp"
#include "gpu/device/device.hpp"
#include "gpu/world/block_grid.hpp"

namespace gridscope {

inline constexpr int64_t max_user_blocks = 1 << 24;
inline constexpr int64_t max_user_nodes = int64_t{1} << 32;

// The integers in each row of an array of coordinates: 2 to 4. Refuses any other array.
int columns_of_coordinates(const ArrayView& coordinates, const std::string& name);

// A row is a block, and its number the header id: x, y, z in 3D, and then perhaps the block's slot
// in the pool. Without that column, the slot is the row's number.
class UserBlocks {
 public:
  // `shape` gives the dimension, the blocks' sides, the cell width and the pool's size.
  UserBlocks(Device& device, const ArrayView& coordinates, const std::string& name,
             const BlockGrid& shape);

  const BlockGrid& grid() const { return grid_; }
  const Bounds& bounds() const { return bounds_; }  // never empty
  // Their subject is the array of coordinates.
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  BlockGrid grid_;
  Bounds bounds_;
  std::vector<Finding> findings_;
  Buffer table_, keys_, slots_, faulty_, slotted_;
};

}  // namespace gridscope
