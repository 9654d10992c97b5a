// Reads one block, one particle or a grid's totals back to the host.
#pragma once

#include <numeric>
#include <optional>

#include "gpu/core/number.hpp"
#include "gpu/device/device.hpp"
#include "gpu/matter/particles.hpp"
#include "gpu/world/grid_source.hpp"

namespace gridscope {

struct GridTotals {
  int64_t blocks_with_mass = 0;
  int64_t nodes_with_mass = 0;
  double mass = 0;

  GS_HD void add(const GridTotals& part) {
    blocks_with_mass += part.blocks_with_mass;
    nodes_with_mass += part.nodes_with_mass;
    mass += part.mass;
  }
};
GridTotals total_of(Device& device, const GridSource& grid);
BlockSummary summary_of(Device& device, const GridSource& grid, int32_t header);

// Those of a VDB's tiles too. In a grid of blocks, every node that has memory.
struct ActiveVoxels {
  int64_t count = 0;
  glm::ivec3 low{0};  // if there are any
  glm::ivec3 high{0};
};
ActiveVoxels active_voxels_of(Device& device, const GridSource& grid);

struct VoxelPath {
  vdb::Path path;
  NodePlace place;           // its pointer is for the device
  int64_t value_bytes = -1;  // in the buffer; -1 if damage has left it none
};
VoxelPath follow_voxel(Device& device, const GridSource& grid, glm::ivec3 voxel);

// Between a grid's previous state and its next.
struct BlockChanges {
  int64_t added = 0;
  int64_t kept = 0;
  int64_t freed = 0;
};
BlockChanges changes_between(Device& device, const BlockGrid& previous, const BlockGrid& next);

// Element i counts the blocks that a search finds with i + 1 reads; the last, with that or more.
inline constexpr int probe_length_bins = 16;
struct ProbeCensus {
  std::array<uint64_t, probe_length_bins> blocks{};
  uint64_t reads = 0;  // to find every block once
  uint64_t longest = 0;

  uint64_t keys() const { return std::accumulate(blocks.begin(), blocks.end(), uint64_t{0}); }
  double load(const BlockGrid& grid) const {
    return static_cast<double>(keys()) / std::max(grid.table.capacity, 1);
  }
  double mean_reads() const { return static_cast<double>(reads) / std::max<uint64_t>(keys(), 1); }
};
ProbeCensus census_of(Device& device, const BlockGrid& grid);

// The search for a block: the slots that it read, in order, and what it found.
struct BlockProbe {
  int32_t header = no_header;
  int32_t first_slot = 0;
  std::vector<HashSlot> chain;
  int64_t slot = -1;  // in the pool; -1 if the block is not active, or its slot is out of range
  int32_t user_slot = -1;  // in the user's own table; -1 if there is none, or it lacks the block

  int32_t last_slot(const BlockGrid& grid) const {
    return grid.table.slot_after(first_slot, static_cast<int32_t>(chain.size()) - 1);
  }
};
BlockProbe probe_block(Device& device, const BlockGrid& grid, glm::ivec3 block);
BlockProbe probe_block(Device& device, const GridSource& grid, glm::ivec3 block);

// The block in a slot of the hash table, or of the pool; nothing if the slot is empty.
std::optional<glm::ivec3> block_in_hash_slot(Device& device, const GridSource& grid, int64_t slot);
std::optional<glm::ivec3> block_in_pool_slot(Device& device, const BlockGrid& grid, int64_t slot);
// The leaf that has this byte of a VDB's buffer.
std::optional<glm::ivec3> leaf_holding(Device& device, const BlockGrid& grid, int64_t offset_bytes);
// From a key on the device; nothing for no_block.
std::optional<glm::ivec3> block_at(Device& device, const BlockKey* key);

// The lanes of one node's field. Stored ones are exact.
using FieldValue = std::vector<Number>;
// For `count` nodes of a slot or a tile from number `first` on: by node, then in the order of the
// fields.
std::vector<std::vector<FieldValue>> read_nodes(Device& device, const GridSource& grid,
                                                const NodePlace& place, int32_t first,
                                                int32_t count);

// One field over a box of nodes, x fastest. For writing values into cells, so they are doubles.
struct NodePatch {
  struct Sample {
    double value = 0;
    bool exists = false;  // whether the node is active
  };
  glm::ivec3 first{0};
  glm::ivec3 extent{0};
  std::vector<Sample> samples;

  GS_HD static glm::ivec3 offset_at(int32_t number, glm::ivec3 extent) {
    return {number % extent.x, number / extent.x % extent.y, number / (extent.x * extent.y)};
  }
  glm::ivec3 node(int32_t number) const { return first + offset_at(number, extent); }
};
NodePatch read_patch(Device& device, const BlockGrid& grid, const NodeField& field,
                     glm::ivec3 first, glm::ivec3 extent);

struct ParticleRecord {
  int32_t place = -1;
  ParticleTag tag{};
  glm::vec3 position{0};
  glm::vec3 velocity{0};
  glm::mat3 deformation{1};
  glm::mat3 velocity_gradient{0};
  float volume = 0;
  float plastic = 0;
};
std::optional<ParticleRecord> find_particle(Device& device, const ParticleView& particles,
                                            uint32_t id);

}  // namespace gridscope
