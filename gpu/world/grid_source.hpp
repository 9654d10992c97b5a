// A sparse grid with named fields: what the painters and the inspector know of any grid.
#pragma once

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

// It points into device memory and owns none.
struct GridSource {
  BlockGrid blocks;
  std::vector<NodePool> pools;
  std::vector<GridField> fields;  // never empty; the first is the mass, or stands in for it
  bool x_slowest = false;         // the order of a block's nodes in memory
  const BlockKey* previous_owners = nullptr;  // by slot; null if unknown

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
