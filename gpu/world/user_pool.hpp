// Reads a user's array as a pool of nodes: which axis is which, and what fields a node has.
#pragma once

#include "gpu/array/array_view.hpp"
#include "gpu/world/grid_source.hpp"

namespace gridscope {

// A block's coordinate times its side must fit 32 bits.
inline constexpr int max_block_side = 512;
inline constexpr int64_t max_nodes_per_block = 1 << 21;
inline constexpr int max_node_fields = 1024;

struct PoolOptions {
  int dim = 3;
  glm::ivec3 side{0};      // nodes of a block along x, y and z; zeros to take them from the shape
  bool x_slowest = false;  // the order of a block's nodes

  bool operator==(const PoolOptions&) const = default;
};

// A source that has its pool, its fields and the shape of its blocks, and no blocks yet. The pool
// may be [slots, z, y, x], [slots, nodes] or [slots × nodes], each with or without a last axis of
// lanes; or [slots] of a struct whose fields are arrays over the nodes. Refuses anything else.
GridSource source_of_pool(const ArrayView& pool, const std::string& name,
                          const PoolOptions& options);

// The same for the features of a list of voxels: [voxels], with or without a last axis of lanes.
GridSource source_of_features(const ArrayView& features, const std::string& name, int dim);

// One source of pools that each hold some of a node's fields, which then take their arrays' names.
// Refuses pools whose slots or blocks differ.
GridSource joined(const std::vector<GridSource>& pools);

}  // namespace gridscope
