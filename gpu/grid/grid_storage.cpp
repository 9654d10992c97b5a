#include "gpu/grid/grid_storage.hpp"

#include <bit>

namespace gridscope {
namespace {

int64_t hash_capacity(int64_t block_capacity) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * block_capacity)));
}

template <class T>
T* allocate_filled(Device& device, Buffer& owner, int64_t count, uint8_t byte) {
  owner = device.allocate(count * sizeof(T));
  device.fill(owner.data(), byte, owner.size_bytes());
  return owner.data<T>();
}

}  // namespace

GridStorage::GridStorage(Device& device, int dim, float cell_width, int32_t block_capacity)
    : view_{.dim = dim, .cell_width = cell_width, .block_capacity = block_capacity} {
  const int64_t nodes = view_.physical_id(block_capacity);
  view_.table.capacity = static_cast<int32_t>(hash_capacity(block_capacity));
  view_.table.slots = allocate_filled<HashSlot>(device, slots_, view_.table.capacity, 0xFF);
  view_.keys = allocate_filled<BlockKey>(device, keys_, block_capacity, 0xFF);
  view_.previous_owners = allocate_filled<BlockKey>(device, previous_owners_, block_capacity, 0xFF);
  view_.motion = allocate_filled<NodeMotion>(device, motion_, nodes, 0);
  view_.projection = allocate_filled<NodeProjection>(device, projection_, nodes, 0);
}

GridStorage::GridStorage(Device& device, const GridView& grid, int32_t block_capacity)
    : GridStorage(device, grid.dim, grid.cell_width, block_capacity) {
  const int64_t nodes = grid.physical_id(grid.block_capacity);
  device.copy(view_.keys, grid.keys, grid.block_capacity * sizeof(BlockKey));
  device.copy(view_.previous_owners, grid.previous_owners, grid.block_capacity * sizeof(BlockKey));
  device.copy(view_.motion, grid.motion, nodes * sizeof(NodeMotion));
  device.copy(view_.projection, grid.projection, nodes * sizeof(NodeProjection));
  view_.block_count = grid.block_count;
  view_.holds_velocity = grid.holds_velocity;
  rehash(device, view_);
}

int64_t GridStorage::size_bytes(int dim, int64_t block_capacity) {
  const int64_t block_bytes =
      nodes_per_block(dim) * (sizeof(NodeMotion) + sizeof(NodeProjection)) + 2 * sizeof(BlockKey);
  return block_capacity * block_bytes + hash_capacity(block_capacity) * sizeof(HashSlot);
}

// On the host: a grid grows seldom, and its keys are a small part of it.
void rehash(Device& device, const GridView& grid) {
  const std::vector<BlockKey> keys = device.download_vector(grid.keys, grid.block_count);
  std::vector<HashSlot> slots(grid.table.capacity);
  const BlockTable table{.slots = slots.data(), .capacity = grid.table.capacity};
  for (int32_t header = 0; header < grid.block_count; ++header) {
    table.last_slot(table.probe(keys[header])) = {.key = keys[header], .header = header};
  }
  device.upload(grid.table.slots, {.width_bytes = std::ssize(slots) * int64_t{sizeof(HashSlot)}},
                slots.data());
}

}  // namespace gridscope
