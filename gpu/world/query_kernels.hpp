// The kernels behind queries.hpp.
#pragma once

#include "gpu/world/canvas.hpp"
#include "gpu/world/queries.hpp"

namespace gridscope {

// How many reads find the key in a slot; 0 for an empty slot.
GS_HD inline int32_t probe_length_at(const BlockTable& table, int32_t slot) {
  const BlockKey key = table.slots[slot].key;
  return key == no_block ? 0 : table.slot_after(slot, -table.first_slot(key)) + 1;
}

// For each hash slot. `longest` is kept inverted, since only the least word can win.
struct CountProbes {
  BlockTable table;
  ProbeCensus* census;

  GS_HD void operator()(int64_t slot) const {
    const int32_t length = probe_length_at(table, slot);
    if (length == 0) return;
    atomic_add(census->blocks[(length < probe_length_bins ? length : probe_length_bins) - 1], 1);
    atomic_add(census->reads, length);
    offer(census->longest, ~static_cast<uint64_t>(length));
  }
};

// For each block of `next`.
struct CountKept {
  BlockGrid previous;
  BlockGrid next;
  uint64_t* kept;

  GS_HD void operator()(int64_t header) const {
    const glm::ivec3 block = block_of_key(next.keys[header]);
    if (next.find(block) == header && previous.find(block) != no_header) atomic_add(*kept, 1);
  }
};

// For each group of blocks, in a fixed order: the sum repeats exactly.
struct TotalBlocks {
  static constexpr int32_t group = 1024;
  const BlockSummary* summaries;
  int32_t count;
  GridTotals* totals;

  GS_HD void operator()(int64_t number) const {
    GridTotals sum;
    for (int64_t i = number * group; i < count && i < (number + 1) * group; ++i) {
      sum.add({summaries[i].nodes_with_mass > 0 ? 1 : 0, summaries[i].nodes_with_mass,
               summaries[i].mass});
    }
    totals[number] = sum;
  }
};

// For each lane of each node. Stored lanes keep their bits; the others become floats.
struct GatherField {
  BlockGrid grid;
  NodeField field;
  NodePlace first;  // a tile, or a slot
  int32_t first_node;
  uint64_t* bits;

  GS_HD void operator()(int64_t i) const {
    NodePlace node = first;
    node.offset = grid.offset_at(first_node + i / field.bytes.lanes);
    const auto lane = static_cast<int>(i % field.bytes.lanes);
    bits[i] = field.operation == NodeField::Operation::none
                  ? field.bytes.bits(node, lane)
                  : std::bit_cast<uint32_t>(static_cast<float>(field.lane(node, lane)));
  }
};

// Once.
struct FollowVoxel {
  BlockGrid grid;
  FieldBytes values;
  glm::ivec3 voxel;
  VoxelPath* found;

  GS_HD void operator()(int64_t /*once*/) const {
    const NodePlace place = grid.place_of(voxel);
    *found = {grid.tree.follow(voxel), place,
              place.has_value() ? values.at(place) - grid.tree.bytes : -1};
  }
};

// For each block. The greatest coordinates are kept inverted, since only the least word can win.
struct CountActive {
  struct Tally {
    uint64_t count = 0;
    std::array<uint64_t, 6> bounds{blank_word, blank_word, blank_word,
                                   blank_word, blank_word, blank_word};
  };
  static constexpr int64_t bias = int64_t{1} << 32;
  BlockGrid grid;
  Tally* tally;

  GS_HD void operator()(int64_t header) const {
    if (grid.keys[header] == no_block || grid.slot_of(header) < 0) return;
    const glm::ivec3 block = block_of_key(grid.keys[header]);
    if (grid.find(block) != header) return;  // a duplicate
    int64_t count = grid.nodes_per_block();
    glm::ivec3 low(0);
    glm::ivec3 high = grid.side - 1;
    if (grid.tree.exists()) {
      count = 0;
      low = high;
      high = glm::ivec3(0);
      for (int32_t i = 0; i < vdb::entry_count(vdb::leaf); ++i) {
        const glm::ivec3 offset = vdb::corner_of(vdb::leaf, i);
        if (!grid.is_active({grid.slot_of(header), offset})) continue;
        ++count;
        low = glm::min(low, offset);
        high = glm::max(high, offset);
      }
    }
    if (count == 0) return;
    atomic_add(tally->count, count);
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t first = int64_t{block[axis]} * grid.side[axis] + bias;
      offer(tally->bounds[axis], first + low[axis]);
      offer(tally->bounds[3 + axis], ~static_cast<uint64_t>(first + high[axis]));
    }
  }
};

// For each node of the box.
struct GatherPatch {
  BlockGrid grid;
  NodeField field;
  glm::ivec3 first;
  glm::ivec3 extent;
  NodePatch::Sample* samples;

  GS_HD void operator()(int64_t i) const {
    const NodePlace node = grid.place_of(first + NodePatch::offset_at(i, extent));
    const bool exists = grid.is_active(node);
    samples[i] = {exists ? field.value(node) : 0, exists};
  }
};

// For each place.
struct FindParticle {
  ParticleView particles;
  uint32_t id;
  ParticleRecord* record;

  GS_HD void operator()(int64_t i) const {
    const auto place = static_cast<int32_t>(i);
    if (particles.id(place) != id) return;
    *record = {place,
               particles.tag(place),
               particles.position(place),
               particles.velocity(place),
               particles.deformation(place),
               particles.velocity_gradient(place),
               particles.volume(place),
               particles.plastic(place)};
  }
};

}  // namespace gridscope
