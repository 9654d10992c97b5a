#include "gpu/world/user_pool.hpp"

#include <fmt/ranges.h>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

// Sides and strides of a block, slowest axis first.
struct PoolAxes {
  Index sides;
  Index strides_bytes;  // empty where a block is one struct
  int64_t slots = 0;
  int64_t slot_stride_bytes = 0;
  int used = 0;  // how many of the array's axes these are
};

int64_t product_of(const Index& sides) {
  int64_t product = 1;
  for (const int64_t side : sides) product *= side;
  return product;
}

// The sides of a square or cube of `nodes`; none if there is no such.
Index equal_sides(int64_t nodes, int dim) {
  const Index sides(dim, std::llround(std::pow(std::min(nodes, max_nodes_per_block), 1.0 / dim)));
  return nodes > 1 && product_of(sides) == nodes ? sides : Index{};
}

Index dense_strides(const Index& sides, int64_t node_stride_bytes) {
  Index strides = Layout::dense(1, sides).strides();
  for (int64_t& stride : strides) stride *= node_stride_bytes;
  return strides;
}

PoolAxes axes_of(const ArrayView& pool, const std::string& name, const Index& given, int dim) {
  const Layout& layout = pool.layout;
  const Index shape = layout.shape();
  const Index strides = layout.strides();
  const auto sides_for = [&](int64_t nodes) {
    if (given.empty()) return equal_sides(nodes, dim);
    return product_of(given) == nodes ? given : Index{};
  };
  const Index flat = layout.rank == 2 || layout.rank == 3 ? sides_for(shape[1]) : Index{};
  if (layout.rank == dim + 1 || layout.rank == dim + 2) {
    const Index sides(shape.begin() + 1, shape.begin() + 1 + dim);
    // In 2D, [slots, 16, 3] has three lanes, and [slots, 4, 4] none.
    const bool has_lanes = !flat.empty() && shape[2] <= 4 && shape[1] != shape[2];
    if (given.empty() ? !has_lanes : sides == given) {
      return {
          sides, {strides.begin() + 1, strides.begin() + 1 + dim}, shape[0], strides[0], dim + 1};
    }
  }
  if (!flat.empty()) return {flat, dense_strides(flat, strides[1]), shape[0], strides[0], 2};
  if (layout.rank == 1 && pool.type.is_struct() && pool.type.fields().front().count() >= 8) {
    const Index sides = sides_for(pool.type.fields().front().count());
    if (!sides.empty()) return {sides, {}, shape[0], strides[0], 1};
  }
  const int64_t nodes = product_of(given);
  if (!given.empty() && (layout.rank == 1 || layout.rank == 2) && shape[0] % nodes == 0) {
    return {given, dense_strides(given, strides[0]), shape[0] / nodes, strides[0] * nodes, 1};
  }
  refuse(
      "'{}' has shape [{}], which is no pool of {}D blocks{}; a pool is [slots, {}], [slots, "
      "nodes] "
      "or, with --block, [slots x nodes], and may have a last axis of lanes",
      name, fmt::join(shape, ", "), dim, given.empty() ? "" : fmt::format(" of {} nodes", nodes),
      dim == 2 ? "y, x" : "z, y, x");
}

Index given_sides(const PoolOptions& options) {
  Index sides;
  for (int axis = 0; options.side != glm::ivec3(0) && axis < options.dim; ++axis) {
    sides.push_back(options.side[options.x_slowest ? axis : options.dim - 1 - axis]);
  }
  return sides;
}

void check_sides(const Index& sides) {
  const auto out_of_range = [](int64_t side) { return side < 1 || side > max_block_side; };
  if (std::ranges::any_of(sides, out_of_range) || product_of(sides) > max_nodes_per_block) {
    refuse(
        "a block of {} nodes is not supported; it has 1 to {} along an axis, and at most {} in all",
        fmt::join(sides, " x "), max_block_side, format_count(max_nodes_per_block));
  }
}

// Slowest first becomes x, y, z.
std::array<int64_t, 3> by_axis(const Index& values, const PoolOptions& options, int64_t rest) {
  std::array<int64_t, 3> result{rest, rest, rest};
  for (int i = 0; i < std::ssize(values); ++i) {
    result.at(options.x_slowest ? i : options.dim - 1 - i) = values[i];
  }
  return result;
}

void check_room_for_field(const std::vector<GridField>& fields) {
  if (std::ssize(fields) >= max_node_fields)
    refuse("a node may have at most {} fields", max_node_fields);
}

void put_mass_first(std::vector<GridField>& fields) {
  std::ranges::stable_partition(fields, [](const GridField& field) {
    return lower_case(field.name.substr(field.name.rfind('.') + 1)) == "mass";
  });
}

std::string shape_text(const GridSource& pool) {
  const BlockGrid& grid = pool.blocks;
  return fmt::format("'{}' has {} slots of {} nodes", pool.pools.front().array, grid.slot_count,
                     fmt::join(&grid.side.x, &grid.side.x + grid.dim, " x "));
}

// `count` values of a type in a row: one field, or one for each member of each struct.
void add_fields(std::vector<GridField>& fields, const std::string& name, const Type& type,
                int64_t count, FieldBytes bytes) {
  check_room_for_field(fields);
  if (!type.is_struct()) {
    bytes.scalar = type.scalar();
    bytes.lanes = static_cast<int32_t>(count * type.lane_count());
    bytes.lane_stride_bytes = size_of(bytes.scalar);
    if (bytes.lanes > 0)
      fields.push_back({.name = name.empty() ? "value" : name, .values = {bytes}});
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    const std::string prefix = count > 1      ? fmt::format("{}[{}].", name, i)
                               : name.empty() ? ""
                                              : name + ".";
    for (const Field& field : type.fields()) {
      FieldBytes member = bytes;
      member.first += i * type.size_bytes() + field.offset_bytes;
      add_fields(fields, prefix + field.name, field.type, field.count(), member);
    }
  }
}

// Of a block that is one struct. Other members than arrays over its nodes hold for every node.
void add_block_members(GridSource& source, const Type& type, const PoolAxes& axes,
                       const PoolOptions& options) {
  const int64_t nodes = product_of(axes.sides);
  for (const Field& field : type.fields()) {
    FieldBytes member = source.pools.front().elements;
    member.first += field.offset_bytes;
    const bool by_node = field.count() == nodes;
    member.node_strides_bytes =
        by_axis(dense_strides(axes.sides, by_node ? field.type.size_bytes() : 0), options, 0);
    add_fields(source.fields, field.name, field.type, by_node ? 1 : field.count(), member);
  }
  source.pools.front().elements = source.fields.front().values.bytes;
}

}  // namespace

GridSource source_of_pool(const ArrayView& pool, const std::string& name,
                          const PoolOptions& options) {
  const Index given = given_sides(options);
  check_sides(given);
  const PoolAxes axes = axes_of(pool, name, given, options.dim);
  check_sides(axes.sides);
  const std::array side = by_axis(axes.sides, options, 1);
  const FieldBytes elements{.first = pool.allocation + pool.layout.offset_bytes,
                            .slot_stride_bytes = axes.slot_stride_bytes,
                            .node_strides_bytes = by_axis(axes.strides_bytes, options, 0)};
  GridSource source{
      .blocks = {.dim = options.dim, .side = {side[0], side[1], side[2]}, .slot_count = axes.slots},
      .pools = {{name, pool.allocation, elements}},
      .x_slowest = options.x_slowest};
  if (axes.strides_bytes.empty()) {
    add_block_members(source, pool.type, axes, options);
  } else {
    add_fields(source.fields, "", pool.type, 1, elements);
  }
  if (axes.used < pool.layout.rank) {
    const int64_t lanes = pool.layout.extents[axes.used];
    if (pool.type.lane_count() > 1 || lanes < 1 || lanes > max_type_lanes) {
      refuse("'{}' has a last axis of {} x {} for each node; that axis takes 1 to {} scalars", name,
             lanes, pool.type.name(), max_type_lanes);
    }
    source.fields.front().values.bytes.lanes = static_cast<int32_t>(lanes);
    source.fields.front().values.bytes.lane_stride_bytes = pool.layout.strides_bytes[axes.used];
  }
  put_mass_first(source.fields);
  return source;
}

GridSource source_of_features(const ArrayView& features, const std::string& name, int dim) {
  const Layout& layout = features.layout;
  if (layout.rank != 1 && layout.rank != 2) {
    refuse("'{}' has shape [{}]; the features of voxels are [voxels] or [voxels, channels]", name,
           fmt::join(layout.shape(), ", "));
  }
  // As a pool of blocks of one node.
  Index shape = layout.shape();
  Index strides = layout.strides();
  shape.insert(shape.begin() + 1, dim, 1);
  strides.insert(strides.begin() + 1, dim, 0);
  ArrayView pool = features;
  pool.layout = Layout::strided(layout.element_bytes, shape, strides, layout.offset_bytes);
  GridSource source = source_of_pool(pool, name, {dim, glm::ivec3(1)});
  source.blocks.lists_voxels = true;
  return source;
}

GridSource joined(const std::vector<GridSource>& pools) {
  if (pools.empty()) refuse("a grid needs an array for its nodes");
  GridSource all = pools.front();
  if (pools.size() == 1) return all;
  all.pools.clear();
  all.fields.clear();
  for (const GridSource& pool : pools) {
    const std::string& array = pool.pools.front().array;
    if (pool.blocks.side != all.blocks.side || pool.blocks.slot_count != all.blocks.slot_count) {
      refuse("{}, but {}; the pools of one grid must agree", shape_text(pools.front()),
             shape_text(pool));
    }
    all.pools.push_back(pool.pools.front());
    for (GridField field : pool.fields) {
      field.name = field.name == "value" ? array : array + "." + field.name;
      if (std::ranges::find(all.fields, field.name, &GridField::name) != all.fields.end()) {
        refuse("two fields would be named '{}'; list each pool once", field.name);
      }
      check_room_for_field(all.fields);
      all.fields.push_back(std::move(field));
    }
  }
  put_mass_first(all.fields);
  return all;
}

}  // namespace gridscope
