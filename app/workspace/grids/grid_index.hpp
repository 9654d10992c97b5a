// What gridscope builds to find the blocks of a user's grid, whatever it is made of.
#pragma once

#include "app/workspace/grids/grid_state.hpp"
#include "gpu/world/vdb_grid.hpp"

namespace gridscope {

// Gives an array by its name, now or as it once was.
using ArrayViews = std::function<ArrayView(const std::string&)>;

// The shape of its blocks and the size of its pool; the default for a VDB.
BlockGrid shape_of_pool(const GridParts& parts, const ArrayViews& views);

class GridIndex {
 public:
  // Refuses arrays that make no grid.
  GridIndex(Device& device, const GridParts& parts, const ArrayViews& views);

  // For as long as the arrays that say where its blocks are hold what they did.
  GridSource source(const GridParts& parts, const ArrayViews& views) const;
  const Bounds& bounds() const { return tree_ ? tree_->bounds() : blocks_->bounds(); }
  const std::vector<Finding>& findings() const { return findings_; }

 private:
  std::unique_ptr<VdbGrid> tree_;
  std::unique_ptr<UserTableIndex> table_;
  std::unique_ptr<UserBlocks> blocks_;
  std::vector<Finding> findings_;
};

}  // namespace gridscope
