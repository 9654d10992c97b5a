#include "gpu/world/queries.hpp"

#include "gpu/world/measure_kernels.hpp"
#include "gpu/world/query_kernels.hpp"

namespace gridscope {
namespace {

// What a kernel makes of `start`; `launch` is given its address on the device.
template <class T, class Launch>
T result_of(Device& device, const T& start, const Launch& launch) {
  T* result = reinterpret_cast<T*>(device.scratch(sizeof(T)));
  device.upload(result, {.width_bytes = sizeof(T)}, &start);
  launch(result);
  return device.download_vector(result, 1).front();
}

}  // namespace

void summarize_blocks(Device& device, const BlockGrid& grid, const NodeField& mass,
                      int32_t first_header, int32_t count, BlockSummary* room, Extremes* masses) {
  const int32_t parts = SummarizeBlocks::parts_per_block(grid);
  for_each(device, int64_t{count} * parts, SummarizeBlocks{grid, mass, room + count, first_header},
           64);
  for_each(device, count, JoinSummaries{room + count, parts, room, masses});
}

GridTotals total_of(Device& device, const GridSource& grid) {
  const int32_t count = grid.blocks.count;
  const int64_t groups = divide_up(count, TotalBlocks::group);
  const int64_t room = room_to_summarize(grid.blocks, count);
  auto* summaries = reinterpret_cast<BlockSummary*>(
      device.scratch(room * sizeof(BlockSummary) + groups * sizeof(GridTotals)));
  auto* parts = reinterpret_cast<GridTotals*>(summaries + room);
  summarize_blocks(device, grid.blocks, grid.mass(), 0, count, summaries);
  for_each(device, groups, TotalBlocks{summaries, count, parts});
  GridTotals totals;
  for (const GridTotals& part : device.download_vector(parts, groups)) totals.add(part);
  return totals;
}

BlockSummary summary_of(Device& device, const GridSource& grid, int32_t header) {
  auto* room = reinterpret_cast<BlockSummary*>(
      device.scratch(room_to_summarize(grid.blocks, 1) * sizeof(BlockSummary)));
  summarize_blocks(device, grid.blocks, grid.mass(), header, 1, room);
  return device.download_vector(room, 1).front();
}

ActiveVoxels active_voxels_of(Device& device, const GridSource& grid) {
  const auto tally = result_of(device, CountActive::Tally{}, [&](CountActive::Tally* to) {
    for_each(device, grid.blocks.count, CountActive{grid.blocks, to}, 64);
  });
  ActiveVoxels active{static_cast<int64_t>(tally.count), glm::ivec3(INT32_MAX),
                      glm::ivec3(INT32_MIN)};
  for (int axis = 0; axis < 3 && active.count != 0; ++axis) {
    active.low[axis] = static_cast<int>(tally.bounds.at(axis) - CountActive::bias);
    active.high[axis] = static_cast<int>(~tally.bounds.at(3 + axis) - CountActive::bias);
  }
  for (const ActiveTile& tile : grid.active_tiles()) {
    active.count += int64_t{tile.side} * tile.side * tile.side;
    active.low = glm::min(active.low, tile.first);
    active.high = glm::max(active.high, tile.first + tile.side - 1);
  }
  return active;
}

VoxelPath follow_voxel(Device& device, const GridSource& grid, glm::ivec3 voxel) {
  return result_of(device, VoxelPath{}, [&](VoxelPath* to) {
    for_each(device, 1, FollowVoxel{grid.blocks, grid.mass().bytes, voxel, to});
  });
}

BlockChanges changes_between(Device& device, const BlockGrid& previous, const BlockGrid& next) {
  const auto kept = static_cast<int64_t>(result_of(device, uint64_t{0}, [&](uint64_t* to) {
    for_each(device, next.count, CountKept{previous, next, to});
  }));
  return {.added = next.count - kept, .kept = kept, .freed = previous.count - kept};
}

ProbeCensus census_of(Device& device, const BlockGrid& grid) {
  if (grid.count == 0) return {};
  ProbeCensus census = result_of(device, ProbeCensus{.longest = blank_word}, [&](ProbeCensus* to) {
    for_each(device, grid.table.capacity, CountProbes{grid.table, to});
  });
  census.longest = ~census.longest;
  return census;
}

BlockProbe probe_block(Device& device, const BlockGrid& grid, glm::ivec3 block) {
  if (grid.dense != nullptr && block == glm::ivec3(0)) return {.header = 0, .slot = 0};
  if (grid.count == 0 || !has_key(block) || grid.dense != nullptr) return {};
  const BlockKey key = key_of(block);
  BlockProbe probe{.first_slot = grid.table.first_slot(key)};
  do {
    const int32_t slot = grid.table.slot_after(probe.first_slot, std::ssize(probe.chain));
    probe.chain.push_back(device.download_vector(grid.table.slots + slot, 1).front());
  } while (probe.chain.back().key != key && probe.chain.back().key != no_block);
  if (probe.chain.back().key != key) return probe;
  probe.header = probe.chain.back().header;
  probe.slot = grid.slots == nullptr ? probe.header
                                     : device.download_vector(grid.slots + probe.header, 1).front();
  return probe;
}

BlockProbe probe_block(Device& device, const GridSource& grid, glm::ivec3 block) {
  BlockProbe probe = probe_block(device, grid.blocks, block);
  if (grid.user_table && probe.header != no_header)
    probe.user_slot =
        device.download_vector(grid.user_table->slots_by_header + probe.header, 1).front();
  return probe;
}

std::optional<glm::ivec3> block_at(Device& device, const BlockKey* key) {
  const BlockKey found = device.download_vector(key, 1).front();
  return found == no_block ? std::nullopt : std::optional(block_of_key(found));
}

std::optional<glm::ivec3> block_in_hash_slot(Device& device, const GridSource& grid, int64_t slot) {
  if (slot < 0 || slot >= grid.table_capacity()) return std::nullopt;
  if (grid.user_table) return block_at(device, &grid.user_table->slots[slot].key);
  return grid.blocks.count == 0 ? std::nullopt
                                : block_at(device, &grid.blocks.table.slots[slot].key);
}

std::optional<glm::ivec3> block_in_pool_slot(Device& device, const BlockGrid& grid, int64_t slot) {
  if (slot < 0) return std::nullopt;
  int64_t header = slot;
  if (grid.slots != nullptr) {
    const std::vector<int32_t> slots = device.download_vector(grid.slots, grid.count);
    header = std::ranges::find(slots, slot) - slots.begin();
  }
  return header < grid.count ? block_at(device, grid.keys + header) : std::nullopt;
}

std::optional<glm::ivec3> leaf_holding(Device& device, const BlockGrid& grid,
                                       int64_t offset_bytes) {
  const vdb::Tree::Section& leaves = grid.tree.sections[vdb::leaf];
  if (offset_bytes >= leaves.last_bytes + grid.tree.sizes.nodes_bytes[vdb::leaf])
    return std::nullopt;
  int64_t slot = -1;
  for (const int32_t one : device.download_vector(grid.slots, grid.count)) {
    if (one * vdb::alignment_bytes <= offset_bytes) slot = std::max<int64_t>(slot, one);
  }
  return block_in_pool_slot(device, grid, slot);
}

std::vector<std::vector<FieldValue>> read_nodes(Device& device, const GridSource& grid,
                                                const NodePlace& place, int32_t first,
                                                int32_t count) {
  int64_t total = 0;
  for (const GridField& field : grid.fields) total += int64_t{count} * field.values.bytes.lanes;
  auto* gathered = reinterpret_cast<uint64_t*>(device.scratch(total * int64_t{sizeof(uint64_t)}));
  uint64_t* to = gathered;
  for (const GridField& field : grid.fields) {
    const int64_t lanes = int64_t{count} * field.values.bytes.lanes;
    for_each(device, lanes, GatherField{grid.blocks, field.values, place, first, to});
    to += lanes;
  }
  const std::vector<uint64_t> bits = device.download_vector(gathered, total);
  auto next = bits.begin();
  std::vector<std::vector<FieldValue>> nodes(count);
  for (const GridField& field : grid.fields) {
    const Scalar scalar = field.is_stored() ? field.values.bytes.scalar : Scalar::f32;
    for (auto& node : nodes) {
      for (Number& lane : node.emplace_back(field.values.bytes.lanes)) lane = {scalar, *next++};
    }
  }
  return nodes;
}

NodePatch read_patch(Device& device, const BlockGrid& grid, const NodeField& field,
                     glm::ivec3 first, glm::ivec3 extent) {
  const int64_t count = int64_t{extent.x} * extent.y * extent.z;
  auto* samples =
      reinterpret_cast<NodePatch::Sample*>(device.scratch(count * sizeof(NodePatch::Sample)));
  for_each(device, count, GatherPatch{grid, field, first, extent, samples});
  return {first, extent, device.download_vector(samples, count)};
}

std::optional<ParticleRecord> find_particle(Device& device, const ParticleView& particles,
                                            uint32_t id) {
  const ParticleRecord record = result_of(device, ParticleRecord{}, [&](ParticleRecord* to) {
    for_each(device, particles.count, FindParticle{particles, id, to}, 1 << 14);
  });
  return record.place < 0 ? std::nullopt : std::optional(record);
}

}  // namespace gridscope
