// All that there is to say about one block, node or particle, read back for commands and panels.
#pragma once

#include "gpu/world/queries.hpp"
#include "gpu/world/world.hpp"
#include "gpu/world/world_pick.hpp"

namespace gridscope {

struct GridFacts {
  GridSource grid;  // its pointers are for showing only
  Bounds stage;
  GridTotals totals;
  ActiveVoxels active;
  ProbeCensus census;
  std::optional<BlockChanges> changes;  // where there is a previous grid
};
GridFacts inspect_grid(Device& device, const World& world);

// Of a larger block, a report has only so many lanes.
inline constexpr int64_t max_reported_lanes = 1 << 16;

struct PoolAddress {
  std::string array;
  int64_t offset_bytes = 0;  // in the array's allocation
  uint64_t address = 0;      // on the device, until the pool moves
};

struct BlockReport {
  glm::ivec3 block{0};
  BlockProbe probe;
  std::optional<BlockChange> change;           // since the step before, if there is one
  std::optional<glm::ivec3> previous_owner;    // the block whose nodes last had its slot
  int32_t first_node = 0;                      // the number of nodes.front()
  std::vector<std::vector<FieldValue>> nodes;  // none if the block has no memory
  std::vector<std::byte> mask;                 // of a VDB's leaf
  int32_t code_bits = 0;                       // of such a leaf's values, if they are quantised

  bool is_on(glm::ivec3 offset) const {
    return mask.empty() || vdb::bit_at(mask.data(), vdb::entry_of(vdb::leaf, offset));
  }
  bool active() const { return probe.header != no_header; }
  // Null if the report does not have that node.
  const std::vector<FieldValue>* node(int32_t number) const;
};
std::vector<PoolAddress> addresses_of(const GridSource& grid, const BlockReport& block,
                                      glm::ivec3 offset);
// The nodes that it reports include number `wanted_node`.
BlockReport inspect_block(Device& device, const World& world, glm::ivec3 block,
                          int32_t wanted_node = 0);

// A voxel of a VDB, be it in a leaf, a tile or the background.
struct VoxelReport {
  VoxelPath found;
  std::vector<FieldValue> values;  // by field; none where damage has left it none

  // "leaf", "tile", "background" or "damaged".
  const char* holder() const;
};
VoxelReport inspect_voxel(Device& device, const GridSource& grid, glm::ivec3 voxel);

struct StencilNode {
  glm::ivec3 node;
  float weight = 0;
};

struct ParticleReport {
  uint32_t id = 0;
  ParticleRecord record;
  std::string material;
  double mass = 0;
  double compression = 0;            // percent of its volume
  std::optional<glm::ivec3> home;    // the block that it is ordered under
  std::vector<StencilNode> stencil;  // x fastest; none if it failed

  glm::ivec3 nearest_node() const { return stencil.at(stencil.size() / 2).node; }
};
std::optional<ParticleReport> inspect_particle(Device& device, const World& world, uint32_t id);

// A particle brings its nearest node, and a node its block.
struct SelectionReport {
  GridSource grid;  // its pointers are for showing only
  std::optional<ParticleReport> particle;
  std::optional<glm::ivec3> node;
  std::optional<VoxelReport> voxel;  // the node again, in a VDB
  std::optional<BlockReport> block;
  std::optional<BlockReport> previous;  // the same block in the previous grid

  // Of the node, or else of the block's first. There must be a block.
  NodePlace place() const {
    return {block->probe.slot, node ? grid.blocks.offset_of(*node) : glm::ivec3(0)};
  }
};
SelectionReport inspect_selection(Device& device, const World& world, const WorldPick& selected);
// A node of the selection, or else one in the middle of what is there.
glm::ivec3 node_to_slice(Device& device, const World& world, const WorldPick& selected);

}  // namespace gridscope
