// Block and node coordinates, and the 64-bit key that is a block's virtual id.
#pragma once

#include <glm/vec3.hpp>

#include "gpu/core/host_device.hpp"

namespace gridscope {

// A block has 4 nodes a side. In 2D every z is 0.
inline constexpr int block_side = 4;
GS_HD constexpr int nodes_per_block(int dim) { return dim == 2 ? 16 : 64; }

// 21 biased bits an axis, x lowest. The top bit is never set, so no key equals no_block.
using BlockKey = uint64_t;
inline constexpr BlockKey no_block = ~BlockKey{0};
inline constexpr int key_axis_bits = 21;
inline constexpr int key_bias = 1 << (key_axis_bits - 1);  // coordinates are in [-bias, bias)

GS_HD inline bool has_key(glm::ivec3 block) {
  return block.x >= -key_bias && block.x < key_bias && block.y >= -key_bias && block.y < key_bias &&
         block.z >= -key_bias && block.z < key_bias;
}

GS_HD inline BlockKey key_of(glm::ivec3 block) {
  return static_cast<BlockKey>(block.x + key_bias) |
         static_cast<BlockKey>(block.y + key_bias) << key_axis_bits |
         static_cast<BlockKey>(block.z + key_bias) << (2 * key_axis_bits);
}

GS_HD inline glm::ivec3 block_of_key(BlockKey key) {
  constexpr BlockKey mask = (BlockKey{1} << key_axis_bits) - 1;
  return {static_cast<int>(key & mask) - key_bias,
          static_cast<int>(key >> key_axis_bits & mask) - key_bias,
          static_cast<int>(key >> (2 * key_axis_bits) & mask) - key_bias};
}

// Rounds down, also below zero.
GS_HD inline glm::ivec3 block_of_node(glm::ivec3 node) {
  return {node.x >> 2, node.y >> 2, node.z >> 2};
}

// A node's place among the nodes of its block, x fastest.
GS_HD inline int index_in_block(glm::ivec3 node) {
  return (node.x & 3) | (node.y & 3) << 2 | (node.z & 3) << 4;
}

GS_HD inline glm::ivec3 node_of_block(glm::ivec3 block, int index) {
  return block * block_side + glm::ivec3(index & 3, index >> 2 & 3, index >> 4);
}

}  // namespace gridscope
