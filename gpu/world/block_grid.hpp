// Any sparse grid as kernels read it, the solver's or a user's: its blocks, and a field of its
// nodes.
#pragma once

#include "gpu/core/scalar.hpp"
#include "gpu/grid/block_table.hpp"
#include "gpu/world/geometry.hpp"

namespace gridscope {

// A node in the pool: its block's slot, and its offset in the block.
struct NodePlace {
  int64_t slot = -1;  // negative if the node has no memory
  glm::ivec3 offset{0};
};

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
    return header == no_header ? NodePlace{} : NodePlace{slot_of(header), node - block * side};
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

// Where the lanes of one stored field lie.
struct FieldBytes {
  const std::byte* first = nullptr;  // lane 0 of the first node of slot 0
  int64_t slot_stride_bytes = 0;
  std::array<int64_t, 3> node_strides_bytes{};  // along x, y and z
  int64_t lane_stride_bytes = 0;
  Scalar scalar = Scalar::f32;
  int32_t lanes = 0;

  GS_HD const std::byte* at(const NodePlace& node, int lane = 0) const {
    return first + node.slot * slot_stride_bytes + node.offset.x * node_strides_bytes[0] +
           node.offset.y * node_strides_bytes[1] + node.offset.z * node_strides_bytes[2] +
           lane * lane_stride_bytes;
  }
};

// A stored field, or one worked out from two of them. The default has no lanes and is not shown.
struct NodeField {
  enum class Operation { none, minus, times, over };
  FieldBytes bytes;
  Operation operation = Operation::none;
  FieldBytes operand;  // a scalar

  GS_HD bool exists() const { return bytes.lanes > 0; }

  GS_HD double lane(const NodePlace& node, int number) const {
    const double stored = load_double(bytes.scalar, bytes.at(node, number));
    if (operation == Operation::none) return stored;
    const double other = load_double(operand.scalar, operand.at(node));
    if (operation == Operation::minus) return stored - other;
    if (operation == Operation::times) return stored * other;
    return other == 0 ? 0 : stored / other;
  }
  // A scalar as it is; the length of a vector.
  GS_HD double value(const NodePlace& node) const {
    if (bytes.lanes == 1) return lane(node, 0);
    double squares = 0;
    for (int i = 0; i < bytes.lanes; ++i) {
      const double part = lane(node, i);
      squares += part * part;
    }
    return std::sqrt(squares);
  }
  GS_HD glm::vec3 vector(const NodePlace& node) const {
    return {lane(node, 0), lane(node, 1), bytes.lanes > 2 ? lane(node, 2) : 0};
  }
};

}  // namespace gridscope
