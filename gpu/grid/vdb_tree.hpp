// Follows a voxel down a NanoVDB tree. No offset is followed before it is checked, so a damaged
// buffer is never read outside its bounds.
#pragma once

#include "gpu/grid/vdb_format.hpp"

namespace gridscope::vdb {

// Offsets count from the start of the buffer.
struct Path {
  int32_t root_tile = -1;  // -1 where the root has none for the voxel, which is then background
  int32_t depth = 0;       // the nodes that were entered: 3 down to a leaf
  std::array<int64_t, 3> nodes_bytes{};  // by level
  int64_t tile_bytes = -1;               // of the value, unless a leaf has it
  bool is_active = false;
  bool is_damaged = false;  // it ends at an offset that leads to no node
};

// Plain data that points into device memory. The default is no tree.
struct Tree {
  // The bytes in which a level's nodes start.
  struct Section {
    int64_t first_bytes = 0;
    int64_t last_bytes = -1;
    int64_t step_bytes = 1;
  };

  const std::byte* bytes = nullptr;
  NodeSizes sizes;
  int64_t root_bytes = -1;  // -1 if it is damaged
  int32_t root_tiles = 0;
  std::array<Section, 3> sections;

  GS_HD bool exists() const { return bytes != nullptr; }

  // -1 unless a node of the level starts there.
  GS_HD int64_t child(int level, int64_t parent_bytes, int64_t offset_bytes) const {
    const Section& section = sections[level];
    if (offset_bytes < section.first_bytes - parent_bytes ||
        offset_bytes > section.last_bytes - parent_bytes)
      return -1;
    const int64_t at = parent_bytes + offset_bytes;
    return (at - section.first_bytes) % section.step_bytes == 0 ? at : -1;
  }
  GS_HD int64_t tile_at(int32_t number) const {
    return root_bytes + sizes.root_bytes + int64_t{number} * sizes.tile_bytes;
  }

  GS_HD Path follow(glm::ivec3 voxel) const {
    Path path{.is_damaged = root_bytes < 0};
    if (path.is_damaged) return path;
    const uint64_t key = root_key_of(voxel);
    int32_t number = 0;
    while (number < root_tiles && load_bits(Scalar::u64, bytes + tile_at(number)) != key) ++number;
    if (number == root_tiles) return ending(path, root_bytes + sizes.background_at, false);
    path.root_tile = number;
    const int64_t tile = tile_at(number);
    int64_t offset_bytes = signed_at(tile + tile_child_at);
    if (offset_bytes == 0) {
      return ending(path, tile + sizes.tile_value_at,
                    load_bits(Scalar::u32, bytes + tile + tile_active_at) != 0);
    }
    for (int64_t node = root_bytes;;) {
      const int level = path.depth;
      node = child(level, node, offset_bytes);
      path.is_damaged = node < 0;
      if (path.is_damaged) return path;
      path.nodes_bytes[path.depth++] = node;
      const int32_t entry = entry_of(level, voxel);
      const bool is_active = bit_at(bytes + node + active_mask_at(level), entry);
      if (level == leaf) return ending(path, -1, is_active);
      const int64_t at = node + sizes.tables_at[level] + int64_t{entry} * sizes.entry_bytes;
      if (!bit_at(bytes + node + child_mask_at(level), entry)) return ending(path, at, is_active);
      offset_bytes = signed_at(at);
    }
  }

 private:
  GS_HD int64_t signed_at(int64_t offset_bytes) const {
    return static_cast<int64_t>(load_bits(Scalar::u64, bytes + offset_bytes));
  }
  GS_HD static Path ending(Path path, int64_t tile_bytes, bool is_active) {
    path.tile_bytes = tile_bytes;
    path.is_active = is_active;
    return path;
  }
};

}  // namespace gridscope::vdb
