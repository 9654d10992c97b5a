// A sparse grid with named fields: what the painters and the inspector know of any grid.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/grid/grid_view.hpp"
#include "gpu/world/block_grid.hpp"

namespace gridscope {

// An array that holds nodes, or a part of each node.
struct NodePool {
  std::string array;
  const std::byte* allocation = nullptr;
  FieldBytes elements;
};

struct GridField {
  std::string name;
  std::string unit;
  NodeField values;
  std::vector<std::string> categories;  // the names of its values, if it is an enumeration

  bool is_stored() const { return values.operation == NodeField::Operation::none; }
};

// A cube of nodes with one value.
struct ActiveTile {
  glm::ivec3 first;
  int32_t side;
  int64_t value_bytes;  // in the buffer
};

// What a VDB has beyond its leaves.
struct VdbFacts {
  std::string name;
  const char* kind = "";
  vdb::GridClass grid_class = vdb::GridClass::unknown;
  std::array<double, 9> matrix{};  // from an index to the world, by rows
  std::array<double, 3> translation{};
  std::array<double, 3> voxel_size{};
  std::array<std::vector<Bounds>, 2> boxes;  // of the upper and the lower nodes
  std::vector<ActiveTile> tiles;

  glm::dvec3 position_of(glm::ivec3 voxel) const;
};

// A hash table of the user's. Its hash function is not known, so neither are its searches.
struct UserTable {
  std::string array;
  int32_t capacity = 0;
  int64_t keys = 0;
  int64_t clusters = 0;  // runs of slots that are taken
  int64_t longest_cluster = 0;
  // On the device, by slot: its key, and as `padding` the length of its cluster.
  const HashSlot* slots = nullptr;
  const int32_t* slots_by_header = nullptr;  // -1 for a block that it lacks
};

// It points into device memory and owns none.
struct GridSource {
  BlockGrid blocks;
  std::vector<NodePool> pools;
  std::vector<GridField> fields;              // the first is the mass, or stands in for it
  bool x_slowest = false;                     // the order of a block's nodes in memory
  const BlockKey* previous_owners = nullptr;  // by slot; null if unknown
  std::shared_ptr<const VdbFacts> tree;
  std::optional<UserTable> user_table;
  bool is_table_borrowed = false;  // `blocks.table` is gridscope's index, and no part of the data

  int32_t table_capacity() const {
    return user_table ? user_table->capacity : blocks.table.capacity;
  }
  std::span<const ActiveTile> active_tiles() const {
    return tree ? std::span(tree->tiles) : std::span<const ActiveTile>();
  }
  const NodeField& mass() const { return fields.front().values; }
  // "velocity", or one lane as "velocity.y" or "value.5". Refuses other names with the list.
  GridField field(std::string_view name) const;
  bool has_field(std::string_view name) const;
  // A node's place in the pool, counted in nodes.
  int64_t physical_id(const NodePlace& node) const;
};

// The pools are the arrays `prefix` + "nodes" and `prefix` + "projections".
GridSource source_of(const GridView& grid, const std::string& prefix);

}  // namespace gridscope
