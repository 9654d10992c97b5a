// Where things lie in a NanoVDB buffer of major version 32.
//
// The buffer starts with a header for the grid and one for its tree. The tree has a root with a
// list of tiles, and three levels below it: an upper node has 32³ entries, a lower node 16³, and a
// leaf 8³ voxels. An entry is a child, given as an offset from its parent, or else a tile: one
// value for all the voxels that a child would have had. The nodes of one level follow each other.
#pragma once

#include <glm/vec3.hpp>

#include <optional>
#include <span>
#include <string_view>

#include "gpu/core/scalar.hpp"

namespace gridscope::vdb {

inline constexpr int major_version = 32;
inline constexpr int64_t alignment_bytes = 32;  // of the buffer, and of every node

struct GridHeader {
  std::array<char, 8> magic;
  uint64_t checksum;
  uint32_t version;  // 11 bits of major, 11 of minor and 10 of patch
  uint32_t flags;
  uint32_t number;  // among the grids of one buffer
  uint32_t grid_count;
  uint64_t size_bytes;
  std::array<char, 256> name;
  std::array<float, 22> float_map;  // the next four, again
  std::array<double, 9> matrix;     // from an index to the world, by rows
  std::array<double, 9> inverse;
  std::array<double, 3> translation;
  double taper;
  std::array<double, 6> world_bounds;
  std::array<double, 3> voxel_size;
  uint32_t grid_class;
  uint32_t value_type;
  int64_t channels_bytes;  // the offset of the first Channel
  uint32_t channel_count;
  uint32_t unused;
  uint64_t value_count;  // of an index grid
  uint64_t reserved;

  // Whether it starts as a grid of the version that is described here.
  bool is_known() const {
    const std::string_view start(magic.data(), magic.size());
    return (start == "NanoVDB0" || start == "NanoVDB1") && version >> 21 == major_version;
  }
};
static_assert(sizeof(GridHeader) == 672 && offsetof(GridHeader, voxel_size) == 608);

struct TreeHeader {
  std::array<int64_t, 4> firsts_bytes;  // leaves, lower, upper, root; from this header
  std::array<uint32_t, 3> node_counts;
  std::array<uint32_t, 3> tile_counts;
  uint64_t active_voxels;
};
static_assert(sizeof(TreeHeader) == 64);
inline constexpr int64_t headers_bytes = sizeof(GridHeader) + sizeof(TreeHeader);

// Values that follow the tree, which NanoVDB calls blind data.
struct Channel {
  int64_t offset_bytes;  // from this record
  uint64_t count;
  uint32_t value_bytes;
  uint32_t semantic;
  uint32_t data_class;
  uint32_t value_type;
  std::array<char, 256> name;
};
static_assert(sizeof(Channel) == 288);

enum class GridClass { unknown, level_set, fog };
constexpr auto names_of(GridClass) { return std::array{"unknown", "level set", "fog volume"}; }

// How a leaf holds its voxels' values.
enum class Packing : uint8_t {
  plain,
  bit,           // a second mask
  mask,          // the value is whether the voxel is active
  quantised,     // a code of a few bits, times the leaf's quantum, plus its minimum
  index,         // the leaf's first index plus the voxel's number
  active_index,  // the same, counting active voxels only; the others have index 0
};

struct ValueKind {
  const char* name = nullptr;  // null for a number that stands for no kind
  Scalar scalar = Scalar::f32;
  int lanes = 1;
  Packing packing = Packing::plain;
  int code_bits = 0;    // of a quantised kind; 0 where each leaf has its own
  int extra_bytes = 0;  // that a leaf has after its values

  constexpr int32_t size_bytes() const { return size_of(scalar) * lanes; }
};

// By GridHeader::value_type.
inline constexpr std::array<ValueKind, 27> value_kinds{{
    {},
    {"float"},
    {"double", Scalar::f64},
    {"int16", Scalar::i16},
    {"int32", Scalar::i32},
    {"int64", Scalar::i64},
    {"vec3f", Scalar::f32, 3},
    {"vec3d", Scalar::f64, 3},
    {"mask", Scalar::boolean, 1, Packing::mask},
    {"half", Scalar::f16},
    {"uint32", Scalar::u32},
    {"bool", Scalar::boolean, 1, Packing::bit, 0, 64},
    {"rgba8", Scalar::u8, 4},
    {"fp4", Scalar::f32, 1, Packing::quantised, 4},
    {"fp8", Scalar::f32, 1, Packing::quantised, 8},
    {"fp16", Scalar::f32, 1, Packing::quantised, 16},
    {"fpn", Scalar::f32, 1, Packing::quantised},
    {"vec4f", Scalar::f32, 4},
    {"vec4d", Scalar::f64, 4},
    {"index", Scalar::u64, 1, Packing::index},
    {"on-index", Scalar::u64, 1, Packing::active_index},
    {"index with a mask", Scalar::u64, 1, Packing::index, 0, 64},
    {"on-index with a mask", Scalar::u64, 1, Packing::active_index, 0, 64},
    {},  // indices of points
    {"vec3u8", Scalar::u8, 3},
    {"vec3u16", Scalar::u16, 3},
    {"uint8", Scalar::u8},
}};

inline std::optional<ValueKind> kind_of(uint32_t value_type) {
  if (value_type >= value_kinds.size() || value_kinds[value_type].name == nullptr) return {};
  return value_kinds[value_type];
}

// The levels below the root, from the top.
enum Level : int { upper, lower, leaf };
GS_HD constexpr int entry_bits(int level) { return 5 - level; }  // along an axis
GS_HD constexpr int side_bits(int level) { return level == upper ? 12 : level == lower ? 7 : 3; }
GS_HD constexpr int32_t entry_count(int level) { return 1 << 3 * entry_bits(level); }

// The entry of a node that a voxel falls in. z is fastest.
GS_HD inline int32_t entry_of(int level, glm::ivec3 voxel) {
  const int bits = entry_bits(level);
  const glm::ivec3 at = (voxel & ((1 << side_bits(level)) - 1)) >> (side_bits(level) - bits);
  return (at.x << bits | at.y) << bits | at.z;
}
// The first voxel of an entry, from that of its node.
GS_HD inline glm::ivec3 corner_of(int level, int32_t entry) {
  const int bits = entry_bits(level);
  return (glm::ivec3(entry >> 2 * bits, entry >> bits, entry) & ((1 << bits) - 1))
         << (side_bits(level) - bits);
}

GS_HD inline uint64_t root_key_of(glm::ivec3 voxel) {
  const auto part = [](int at) { return uint64_t{static_cast<uint32_t>(at) >> side_bits(upper)}; };
  return part(voxel.x) << 42 | part(voxel.y) << 21 | part(voxel.z);
}

// Offsets in nodes that are the same for every kind of value.
inline constexpr int root_count_at = 24;
inline constexpr int tile_child_at = 8;
inline constexpr int tile_active_at = 16;
inline constexpr int leaf_flags_at = 15;
inline constexpr int leaf_extra_at = 80;  // the first byte after its mask
inline constexpr int leaf_codes_at = 96;
GS_HD constexpr int active_mask_at(int level) { return level == leaf ? 16 : 32; }
GS_HD constexpr int child_mask_at(int level) { return 32 + entry_count(level) / 8; }

GS_HD inline bool bit_at(const std::byte* mask, int32_t number) {
  return (static_cast<int>(mask[number >> 3]) >> (number & 7) & 1) != 0;
}

// Offsets and sizes that depend on the kind. Each node has its least and greatest value, and two
// statistics, before its table.
struct NodeSizes {
  int32_t background_at = 0;
  int32_t root_bytes = 0;
  int32_t tile_value_at = 0;
  int32_t tile_bytes = 0;
  int32_t entry_bytes = 0;
  std::array<int32_t, 3> tables_at{};    // by level
  std::array<int32_t, 3> nodes_bytes{};  // of a leaf with its own width of code, the least

  static constexpr NodeSizes of(const ValueKind& kind) {
    const auto up = [](int32_t size, int32_t step) { return (size + step - 1) / step * step; };
    const int32_t value = kind.size_bytes();
    const int32_t align = size_of(kind.scalar);
    const int32_t statistic = std::max(align, 4);
    const auto after = [&](int32_t start, int values) {
      return up(up(start + values * value, statistic) + 2 * statistic, alignment_bytes);
    };
    NodeSizes sizes{.background_at = up(28, align),
                    .root_bytes = after(up(28, align), 3),
                    .tile_value_at = up(20, align),
                    .tile_bytes = up(up(20, align) + value, alignment_bytes),
                    .entry_bytes = up(value, 8)};
    for (const int level : {upper, lower}) {
      sizes.tables_at[level] = after(32 + entry_count(level) / 4, 2);
      sizes.nodes_bytes[level] = sizes.tables_at[level] + entry_count(level) * sizes.entry_bytes;
    }
    const bool is_plain = kind.packing == Packing::plain;
    sizes.tables_at[leaf] = is_plain ? after(leaf_extra_at, 2) : leaf_codes_at;
    sizes.nodes_bytes[leaf] = sizes.tables_at[leaf] + kind.extra_bytes +
                              entry_count(leaf) * (is_plain ? 8 * value : kind.code_bits) / 8;
    return sizes;
  }
};
static_assert(NodeSizes::of(value_kinds[1]).nodes_bytes == std::array{270400, 33856, 2144});
static_assert(NodeSizes::of(value_kinds[7]).nodes_bytes == std::array{794720, 99424, 12448});

}  // namespace gridscope::vdb
