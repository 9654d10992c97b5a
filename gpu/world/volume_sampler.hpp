// Reads a field of any grid at points in space. Positions count nodes: node i is at i.
#pragma once

#include "gpu/world/block_grid.hpp"

namespace gridscope {

inline constexpr float no_sample = std::numeric_limits<float>::quiet_NaN();

// Plain data that points into device memory.
struct VolumeField {
  BlockGrid grid;
  NodeField field;
  float absent = no_sample;  // the value of nodes that have no memory, and no tile either
  bool is_plain = false;     // aligned floats, which are loaded directly
  uint64_t texture = 0;      // a cudaTextureObject_t over a dense grid, or 0

  GS_HD GS_APART float value(const NodePlace& node) const {
    return node.has_value() ? static_cast<float>(field.value(node)) : absent;
  }
};

// It remembers the block that it read last, since a ray stays in one for many samples.
class VolumeSampler {
 public:
  GS_HD explicit VolumeSampler(const VolumeField& volume) : volume_(volume) {}

  GS_HD float node(glm::ivec3 at) {
    enter(at);
    if (block_.slot < 0) return block_.value;
    const NodePlace place{block_.slot, at - block_.first};
    return volume_.is_plain ? *float_at(place) : volume_.value(place);
  }
  GS_HD float nearest(glm::vec3 point) {
    return node({floor_of(point.x + 0.5F), floor_of(point.y + 0.5F), floor_of(point.z + 0.5F)});
  }
  GS_HD bool is_active(glm::ivec3 at) {
    enter(at);
    return volume_.grid.is_active({block_.slot, at - block_.first, block_.is_active});
  }

  // As exact(), but through the texture unit where there is one, which has weights of 8 bits.
  GS_HD float at(glm::vec3 point) {
#ifdef __CUDA_ARCH__
    if (volume_.texture != 0)
      return tex3D<float>(volume_.texture, point.x + 0.5F, point.y + 0.5F, point.z + 0.5F);
#endif
    return exact(point);
  }

  // Linear between the eight nodes around the point. Not finite if one of them is not.
  GS_HD float exact(glm::vec3 point) {
    const BlockGrid& grid = volume_.grid;
    if (grid.dense != nullptr) point = glm::clamp(point, glm::vec3(0), glm::vec3(grid.side - 1));
    const glm::ivec3 low(floor_of(point.x), floor_of(point.y), floor_of(point.z));
    const glm::vec3 along = point - glm::vec3(low);
    enter(low);
    const glm::ivec3 offset = low - block_.first;
    const glm::ivec3 has_next(glm::lessThan(offset + 1, grid.side));
    const bool is_inside = grid.dense != nullptr || has_next == glm::ivec3(1);
    if (is_inside && block_.slot < 0) return block_.value;
    if (is_inside && volume_.is_plain) {
      const auto& strides = volume_.field.bytes.node_strides_bytes;
      const int64_t x = has_next.x * strides[0] / 4;
      const int64_t y = has_next.y * strides[1] / 4;
      const int64_t z = has_next.z * strides[2] / 4;
      const auto row = [&](const float* at) { return between(at[0], at[x], along.x); };
      const auto layer = [&](const float* at) { return between(row(at), row(at + y), along.y); };
      const float* first = float_at({block_.slot, offset});
      return between(layer(first), layer(first + z), along.z);
    }
    const float first = node(low);
    float sum = first;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int i = 1; i < 8; ++i) {
      const int corner = i ^ i >> 1;  // in Gray's order, which crosses between blocks least
      const glm::ivec3 step(corner & 1, corner >> 1 & 1, corner >> 2);
      const glm::vec3 weights = glm::abs(glm::vec3(1 - step) - along);
      sum += (node(low + step) - first) * (weights.x * weights.y * weights.z);
    }
    return sum;
  }

  GS_HD static int floor_of(float value) {
    const int whole = static_cast<int>(value);
    return whole - (value < static_cast<float>(whole) ? 1 : 0);
  }

 private:
  struct Block {
    glm::ivec3 first{INT32_MIN};
    int64_t slot = -1;
    float value = 0;  // of all its nodes, if it has no slot
    bool is_active = false;
  };

  // Exact where the two are equal, so that a region at one value stays at it.
  GS_HD static float between(float from, float to, float along) {
    return from + (to - from) * along;
  }

  GS_HD const float* float_at(const NodePlace& node) const {
    const FieldBytes& bytes = volume_.field.bytes;
    return reinterpret_cast<const float*>(
        bytes.first + bytes.first_lane * bytes.lane_stride_bytes +
        node.slot * bytes.slot_stride_bytes + node.offset.x * bytes.node_strides_bytes[0] +
        node.offset.y * bytes.node_strides_bytes[1] + node.offset.z * bytes.node_strides_bytes[2]);
  }

  GS_HD void enter(glm::ivec3 node) {
    const glm::uvec3 offset = glm::uvec3(node) - glm::uvec3(block_.first);
    if (!glm::all(glm::lessThan(offset, glm::uvec3(volume_.grid.side))))
      block_ = block_at(volume_, node);
  }

  GS_HD GS_APART static Block block_at(const VolumeField& volume, glm::ivec3 node) {
    const BlockGrid& grid = volume.grid;
    const glm::ivec3 block = grid.side == glm::ivec3(8) ? node >> 3 : grid.block_of(node);
    const int32_t header = grid.find(block);
    if (header != no_header && grid.slot_of(header) >= 0)
      return {block * grid.side, grid.slot_of(header)};
    const NodePlace tile = grid.tile_of(node);
    return {block * grid.side, -1, volume.value(tile), tile.is_in_active_tile};
  }

  const VolumeField& volume_;
  Block block_;
};

}  // namespace gridscope
