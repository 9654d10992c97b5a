#include "app/workspace/grids/grid_inspection.hpp"

#include <glm/matrix.hpp>

#include "gpu/matter/stencil.hpp"

namespace gridscope {
namespace {

BlockChange change_of(bool was_active, bool is_active) {
  if (is_active) return was_active ? BlockChange::kept : BlockChange::added;
  return was_active ? BlockChange::freed : BlockChange::inactive;
}

}  // namespace

GridFacts inspect_grid(Device& device, const World& world) {
  GridFacts facts{.grid = world.grid,
                  .stage = world.stage,
                  .totals = total_of(device, world.grid),
                  .active = active_voxels_of(device, world.grid),
                  .census = census_of(device, world.grid.blocks)};
  if (world.other && !world.is_previous) {
    facts.changes = changes_between(device, world.other->blocks, world.grid.blocks);
  }
  return facts;
}

std::vector<PoolAddress> addresses_of(const GridSource& grid, const BlockReport& block,
                                      glm::ivec3 offset) {
  std::vector<PoolAddress> addresses;
  for (const NodePool& pool : grid.pools) {
    FieldBytes elements = pool.elements;
    elements.code_bits = block.code_bits;
    const std::byte* at = elements.at({block.probe.slot, offset});
    addresses.push_back({pool.array, at - pool.allocation, reinterpret_cast<uintptr_t>(at)});
  }
  return addresses;
}

const std::vector<FieldValue>* BlockReport::node(int32_t number) const {
  const int64_t position = int64_t{number} - first_node;
  return position >= 0 && position < std::ssize(nodes) ? &nodes[position] : nullptr;
}

BlockReport inspect_block(Device& device, const World& world, glm::ivec3 block,
                          int32_t wanted_node) {
  const GridSource& grid = world.grid;
  BlockReport report{.block = block, .probe = probe_block(device, grid, block)};
  if (world.other) {
    const bool in_other = probe_block(device, world.other->blocks, block).header != no_header;
    report.change = world.is_previous ? change_of(report.active(), in_other)
                                      : change_of(in_other, report.active());
  }
  const int64_t slot = report.probe.slot;
  if (slot < 0) return report;
  if (grid.previous_owners != nullptr)
    report.previous_owner = block_at(device, grid.previous_owners + slot);
  if (const vdb::Tree& tree = grid.blocks.tree; tree.exists()) {
    const std::vector<std::byte> head =
        device.download_vector(tree.bytes + slot * vdb::alignment_bytes, vdb::leaf_extra_at);
    const auto mask = head.begin() + vdb::active_mask_at(vdb::leaf);
    report.mask.assign(mask, mask + vdb::entry_count(vdb::leaf) / 8);
    report.code_bits = grid.pools.front().elements.bits_of_code(head.data());
  }
  int64_t lanes = 0;
  for (const GridField& field : grid.fields) lanes += field.values.bytes.lanes;
  const auto most = static_cast<int32_t>(std::max<int64_t>(max_reported_lanes / lanes, 1));
  report.first_node = wanted_node / most * most;
  report.nodes = read_nodes(device, grid, {slot}, report.first_node,
                            std::min(most, grid.blocks.nodes_per_block() - report.first_node));
  return report;
}

const char* VoxelReport::holder() const {
  if (values.empty()) return "damaged";
  return found.place.slot >= 0 ? "leaf" : found.path.root_tile >= 0 ? "tile" : "background";
}

VoxelReport inspect_voxel(Device& device, const GridSource& grid, glm::ivec3 voxel) {
  VoxelReport report{follow_voxel(device, grid, voxel)};
  const NodePlace& place = report.found.place;
  if (place.has_value())
    report.values = read_nodes(device, grid, place, grid.blocks.number_of(place.offset), 1).front();
  return report;
}

std::optional<ParticleReport> inspect_particle(Device& device, const World& world, uint32_t id) {
  const std::optional<ParticleRecord> record = find_particle(device, world.particles, id);
  if (!record) return std::nullopt;
  const Material& material = world.scene.materials.at(record->tag.material);
  ParticleReport report{.id = id,
                        .record = *record,
                        .material = material.name,
                        .mass = material.density * record->volume,
                        .compression = 100.0 * (1 - glm::determinant(record->deformation))};
  if (record->tag.failed != 0) return report;
  if (record->tag.header != homeless)
    report.home = block_at(device, world.grid.blocks.keys + record->tag.header);
  const Stencil stencil(record->position, static_cast<float>(1 / world.scene.cell_width));
  for (int i = 0; i < (world.dim() == 2 ? 9 : 27); ++i) {
    const glm::ivec3 step(i % 3, i / 3 % 3, world.dim() == 2 ? 1 : i / 9);
    report.stencil.push_back({stencil.node(step), stencil.weight(step, world.dim())});
  }
  return report;
}

SelectionReport inspect_selection(Device& device, const World& world, const WorldPick& selected) {
  using enum WorldPick::Kind;
  SelectionReport report{.grid = world.grid};
  if (selected.kind == particle) {
    report.particle = inspect_particle(device, world, selected.particle);
    if (report.particle && !report.particle->stencil.empty())
      report.node = report.particle->nearest_node();
  }
  // A selection may come from an earlier simulation, of another dimension.
  const glm::ivec3 at = selected.at * glm::ivec3(1, 1, world.dim() == 3 ? 1 : 0);
  if (selected.kind == node) report.node = at;
  if (!report.node && selected.kind != block) return report;
  const BlockGrid& grid = world.grid.blocks;
  if (report.node && grid.tree.exists())
    report.voxel = inspect_voxel(device, world.grid, *report.node);
  const glm::ivec3 holder = report.node ? grid.block_of(*report.node) : at;
  const int32_t number = report.node ? grid.number_of(grid.offset_of(*report.node)) : 0;
  report.block = inspect_block(device, world, holder, number);
  if (world.other) report.previous = inspect_block(device, world.previous(), holder, number);
  return report;
}

glm::ivec3 node_to_slice(Device& device, const World& world, const WorldPick& selected) {
  const BlockGrid& grid = world.grid.blocks;
  const SelectionReport report = inspect_selection(device, world, selected);
  if (report.node) return *report.node;
  const bool has_block = report.block && has_key(report.block->block);
  return has_block ? report.block->block * grid.side + grid.side / 2 : grid.node_near(world.focus);
}

}  // namespace gridscope
