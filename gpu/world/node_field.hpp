// A field of a grid's nodes, as kernels read it.
#pragma once

#include <algorithm>
#include <cmath>

#include "gpu/grid/vdb_format.hpp"

// For a rare path, whose code would otherwise be copied into every kernel that reads a node.
#define GS_APART __attribute__((noinline))

namespace gridscope {

// A node in the pool: its block's slot, and its offset in the block.
struct NodePlace {
  int64_t slot = -1;  // negative if the node has no memory of its own
  glm::ivec3 offset{0};
  bool is_in_active_tile = false;
  const std::byte* tile = nullptr;  // the value that a tree has for such a node

  GS_HD bool has_value() const { return slot >= 0 || tile != nullptr; }
};

// Where the lanes of one stored field lie.
struct FieldBytes {
  // Lane 0 of the first node of slot 0. Where values are packed, a slot is a leaf from its start.
  const std::byte* first = nullptr;
  int64_t slot_stride_bytes = 0;
  std::array<int64_t, 3> node_strides_bytes{};  // along x, y and z
  int64_t lane_stride_bytes = 0;
  Scalar scalar = Scalar::f32;
  int32_t lanes = 0;
  int32_t first_lane = 0;  // of those that are stored

  vdb::Packing packing = vdb::Packing::plain;
  int32_t code_bits = 0;                        // as in vdb::ValueKind
  int32_t first_index_at = vdb::leaf_extra_at;  // in a leaf
  // The values that indices stand for; null to read the indices themselves.
  const std::byte* rows = nullptr;
  int64_t row_count = 0;
  int64_t row_bytes = 0;

  // The byte that holds the lane, or its first bit. It reads the leaf if there are rows, or if
  // quantised values have no `code_bits`.
  GS_HD const std::byte* at(const NodePlace& node, int lane = 0) const {
    const int64_t lane_bytes = (first_lane + lane) * lane_stride_bytes;
    if (rows != nullptr)
      return rows + std::min<uint64_t>(index(node), row_count - 1) * row_bytes + lane_bytes;
    if (node.tile != nullptr) return node.tile + lane_bytes;
    const std::byte* slot = first + node.slot * slot_stride_bytes;
    if (packing == vdb::Packing::plain) {
      return slot + node.offset.x * node_strides_bytes[0] + node.offset.y * node_strides_bytes[1] +
             node.offset.z * node_strides_bytes[2] + lane_bytes;
    }
    if (packing >= vdb::Packing::index) return slot + first_index_at;
    const int32_t number = vdb::entry_of(vdb::leaf, node.offset);
    if (packing == vdb::Packing::quantised)
      return slot + vdb::leaf_codes_at + number * bits_of_code(slot) / 8;
    return slot + number / 8 +
           (packing == vdb::Packing::bit ? vdb::leaf_extra_at : vdb::active_mask_at(vdb::leaf));
  }

  // As a `scalar`.
  GS_HD uint64_t bits(const NodePlace& node, int lane) const {
    return packing == vdb::Packing::plain ? load_bits(scalar, at(node, lane))
                                          : unpacked(node, lane);
  }

  GS_HD int32_t bits_of_code(const std::byte* leaf) const {
    return code_bits != 0 ? code_bits
                          : 1 << std::min(static_cast<int>(leaf[vdb::leaf_flags_at]) >> 5, 4);
  }

 private:
  GS_HD GS_APART uint64_t index(const NodePlace& node) const {
    if (node.tile != nullptr) return load_bits(Scalar::u64, node.tile);
    const std::byte* leaf = first + node.slot * slot_stride_bytes;
    const int32_t number = vdb::entry_of(vdb::leaf, node.offset);
    uint64_t index = load_bits(Scalar::u64, leaf + first_index_at);
    if (packing == vdb::Packing::index) return index + number;
    const std::byte* mask = leaf + vdb::active_mask_at(vdb::leaf);
    if (!vdb::bit_at(mask, number)) return 0;
    for (int32_t before = number; before > 0; before -= 64, mask += 8) {
      const uint64_t word = load_bits(Scalar::u64, mask);
      index += count_bits(before < 64 ? word << (64 - before) : word);
    }
    return index;
  }

  GS_HD GS_APART uint64_t unpacked(const NodePlace& node, int lane) const {
    if (rows != nullptr || node.tile != nullptr) return load_bits(scalar, at(node, lane));
    if (packing >= vdb::Packing::index) return index(node);
    const int32_t number = vdb::entry_of(vdb::leaf, node.offset);
    if (packing != vdb::Packing::quantised) return vdb::bit_at(at(node), number & 7) ? 1 : 0;
    const std::byte* leaf = first + node.slot * slot_stride_bytes;
    const int32_t width = bits_of_code(leaf);
    const uint64_t code =
        load_bits(width == 16 ? Scalar::u16 : Scalar::u8, at(node)) >> number * width % 8 &
        ((1U << width) - 1);
    // Rounded before the sum, so that no back end fuses the two.
    const auto above =
        static_cast<float>(code * load_double(Scalar::f32, leaf + vdb::leaf_extra_at + 4));
    return std::bit_cast<uint32_t>(
        above + static_cast<float>(load_double(Scalar::f32, leaf + vdb::leaf_extra_at)));
  }

  GS_HD static int count_bits(uint64_t word) {
#ifdef __CUDA_ARCH__
    return __popcll(word);
#else
    return std::popcount(word);
#endif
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
    const double stored = bits_to_double(bytes.scalar, bytes.bits(node, number));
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
