// Any sparse grid as kernels read it, the solver's or a user's: its blocks, and which of their
// nodes are active.
#pragma once

#include "gpu/grid/block_table.hpp"
#include "gpu/grid/vdb_tree.hpp"
#include "gpu/world/geometry.hpp"
#include "gpu/world/node_field.hpp"

namespace gridscope {

// What a dense grid holds for a node whose bytes were never written: a NaN of its own.
inline constexpr uint32_t no_value_bits = 0x7FCDCDCD;

// Plain data that points into device memory.
struct BlockGrid {
  int32_t dim = 3;
  glm::ivec3 side{block_side};  // nodes of a block along each axis; z is 1 in 2D
  float cell_width = 1;         // m
  int32_t count = 0;
  int64_t slot_count = 0;  // blocks that the pool has room for
  BlockTable table;
  // By header id.
  const BlockKey* keys = nullptr;   // no_block where the coordinates are out of range
  const int32_t* slots = nullptr;   // -1 where out of range; null if each slot is the header id
  const uint8_t* faulty = nullptr;  // whether a finding is about the block; may be null
  // Where some blocks have no slot, the header ids of the others; -1 and null where all have one.
  int32_t slotted_count = -1;
  const int32_t* slotted = nullptr;
  // Of a VDB, whose blocks are its leaves. A slot is then a leaf's offset over its alignment.
  vdb::Tree tree;
  // Of a dense volume, which is one block with no table and no keys.
  const float* dense = nullptr;
  bool lists_voxels = false;  // each block is one node

  // In the other grids every node of a block has memory, and those at zero count as empty.
  GS_HD bool knows_activity() const { return tree.exists() || dense != nullptr || lists_voxels; }
  GS_HD bool is_active(const NodePlace& node) const {
    if (node.slot < 0) return node.is_in_active_tile;
    if (dense != nullptr)
      return std::bit_cast<uint32_t>(dense[number_of(node.offset)]) != no_value_bits;
    return !tree.exists() || vdb::bit_at(tree.bytes + node.slot * vdb::alignment_bytes +
                                             vdb::active_mask_at(vdb::leaf),
                                         vdb::entry_of(vdb::leaf, node.offset));
  }
  GS_HD bool is_filled(const NodePlace& node, const NodeField& field) const {
    return node.slot >= 0 && (knows_activity() ? is_active(node) : field.value(node) != 0);
  }

  // Work on nodes goes through the blocks that have any, which may be few among many.
  GS_HD int64_t listed_nodes() const {
    return int64_t{slotted_count < 0 ? count : slotted_count} * nodes_per_block();
  }
  GS_HD int32_t listed_header(int32_t position) const {
    return slotted_count < 0 ? position : slotted[position];
  }

  GS_HD int32_t nodes_per_block() const { return side.x * side.y * side.z; }
  GS_HD int64_t slot_of(int32_t header) const { return slots != nullptr ? slots[header] : header; }
  GS_HD int32_t find(glm::ivec3 block) const {
    if (dense != nullptr) return block == glm::ivec3(0) ? 0 : no_header;
    return count > 0 && has_key(block) ? table.find(key_of(block)) : no_header;
  }

  // Nodes are numbered with x fastest.
  GS_HD glm::ivec3 offset_at(int32_t number) const {
    return {number % side.x, number / side.x % side.y, number / (side.x * side.y)};
  }
  GS_HD int32_t number_of(glm::ivec3 offset) const {
    return offset.x + side.x * (offset.y + side.y * offset.z);
  }
  GS_HD glm::ivec3 block_of(glm::ivec3 node) const {
    const auto floored = [](int a, int b) { return a >= 0 ? a / b : -1 - (-1 - a) / b; };
    return {floored(node.x, side.x), floored(node.y, side.y), floored(node.z, side.z)};
  }
  GS_HD glm::ivec3 offset_of(glm::ivec3 node) const { return (node % side + side) % side; }
  GS_HD NodePlace place_of(glm::ivec3 node) const {
    const glm::ivec3 block = block_of(node);
    const int32_t header = find(block);
    return header == no_header ? tile_of(node) : NodePlace{slot_of(header), node - block * side};
  }
  // For a node that is in no block.
  GS_HD NodePlace tile_of(glm::ivec3 node) const {
    return tree.exists() ? tile_in_tree(node) : NodePlace{};
  }
  GS_HD GS_APART NodePlace tile_in_tree(glm::ivec3 node) const {
    const vdb::Path path = tree.follow(node);
    if (path.tile_bytes < 0) return {};
    return {.is_in_active_tile = path.is_active, .tile = tree.bytes + path.tile_bytes};
  }

  GS_HD glm::vec3 position_of(glm::ivec3 node) const { return glm::vec3(node) * cell_width; }
  GS_HD glm::ivec3 node_near(glm::vec3 point) const {
    constexpr float farthest_node = 2e9F;  // keeps the conversion to int defined
    return glm::floor(glm::clamp(point / cell_width + 0.5F, -farthest_node, farthest_node));
  }
  // A node stands in the middle of its cell, so a block reaches half a cell past its nodes.
  GS_HD Bounds box_of_nodes(glm::ivec3 first, glm::ivec3 extent) const {
    const glm::vec3 low = (glm::vec3(first) - 0.5F) * cell_width;
    return {low, low + glm::vec3(extent) * cell_width};
  }
  // In floats, since a selected block may lie beyond the range of nodes.
  GS_HD Bounds box_of(glm::ivec3 block) const {
    const glm::vec3 low = (glm::vec3(block) * glm::vec3(side) - 0.5F) * cell_width;
    return {low, low + glm::vec3(side) * cell_width};
  }
};

struct BlockSummary {
  double mass = 0;
  int32_t nodes_with_mass = 0;
};

}  // namespace gridscope
