// One of the solver's two grids as kernels see it: plain data that points into device memory.
#pragma once

#include "gpu/grid/block_table.hpp"
#include "gpu/grid/node.hpp"

namespace gridscope {

struct GridView {
  int32_t dim = 3;
  float cell_width = 1;  // m
  int32_t block_count = 0;
  int32_t block_capacity = 0;
  bool holds_velocity = false;  // whether NodeMotion::momentum has been divided by the mass
  BlockTable table;
  // By header id. From block_count on they hold what was last there.
  BlockKey* keys = nullptr;
  BlockKey* previous_owners =
      nullptr;  // whose nodes this part of the pool held before; or no_block
  // The node pool, by physical id.
  NodeMotion* motion = nullptr;
  NodeProjection* projection = nullptr;

  GS_HD int64_t physical_id(int32_t header) const { return int64_t{header} * nodes_per_block(dim); }
  GS_HD int64_t node_count() const { return physical_id(block_count); }
  GS_HD int32_t find_block(glm::ivec3 block) const {
    return has_key(block) ? table.find(key_of(block)) : no_header;
  }
  // The node's slot in the pool, or -1 if its block is not active.
  GS_HD int64_t find_node(glm::ivec3 node) const {
    const int32_t header = find_block(block_of_node(node));
    return header == no_header ? -1 : physical_id(header) + index_in_block(node);
  }
  GS_HD glm::ivec3 node_at(int64_t slot) const {
    const int shift = 2 * dim;
    return node_of_block(block_of_key(keys[slot >> shift]),
                         static_cast<int>(slot & (nodes_per_block(dim) - 1)));
  }
  GS_HD glm::vec3 position_of(glm::ivec3 node) const { return glm::vec3(node) * cell_width; }
};

enum class BlockChange { inactive, added, kept, freed };
constexpr auto names_of(BlockChange) { return std::array{"inactive", "new", "kept", "freed"}; }

// A substep starts by swapping them, so after it `next` is the grid that it computed.
struct GridPair {
  GridView previous;
  GridView next;

  GS_HD BlockChange change_of(BlockKey key) const {
    const bool was_active = previous.table.find(key) != no_header;
    if (next.table.find(key) != no_header) {
      return was_active ? BlockChange::kept : BlockChange::added;
    }
    return was_active ? BlockChange::freed : BlockChange::inactive;
  }
};

}  // namespace gridscope
