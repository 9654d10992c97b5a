// The index of a user's grid: a hash table built from the coordinates of its blocks or voxels, and
// checked.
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

// Rows of integers on the host.
class IntegerRows {
 public:
  IntegerRows(Device& device, const ArrayView& array);

  int32_t rows() const { return rows_; }
  Number at(int32_t row, int column) const;
  int64_t offset_of(int32_t row) const { return layout_.offset_of_flat(row * elements_per_row_); }

 private:
  Type type_;
  Layout layout_;
  int32_t rows_;
  int64_t elements_per_row_;
  std::vector<std::byte> bytes_;
};

// A block, as a row of the user's gives it.
struct BlockRow {
  std::array<Number, 3> at;
  Number slot;
  int32_t row = 0;
};

// Blocks in the order of their header ids.
struct BlockList {
  std::string array;
  int32_t count = 0;
  std::function<BlockRow(int32_t header)> block;
  std::function<int64_t(int32_t row)> offset_of;  // in the array's allocation
  bool shares_slots = false;                      // whether two could have one
};

// A row is a block, and its number the header id: x, y, z in 3D, and then perhaps the block's slot
// in the pool. Without that column, the slot is the row's number.
BlockList list_of_blocks(Device& device, const ArrayView& coordinates, const std::string& name,
                         int dim);

// `columns` has a letter for each: x, y, z, b for the batch, or _ for one to pass over. A voxel's
// slot is the number of its row, and those of other batches are left out.
BlockList list_of_voxels(Device& device, const ArrayView& coordinates, const std::string& name,
                         const std::string& columns, int64_t batch);
// The order that fits the coordinates best, as list_of_voxels takes it.
std::string likely_columns(Device& device, const ArrayView& coordinates, const std::string& name);

class UserBlocks {
 public:
  // `shape` gives the dimension, the blocks' sides, the cell width and the pool's size.
  UserBlocks(Device& device, const BlockList& list, const BlockGrid& shape);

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
