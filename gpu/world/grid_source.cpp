#include "gpu/world/grid_source.hpp"

#include <fmt/ranges.h>

#include <optional>

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {
namespace {

std::optional<int> lane_named(std::string_view name, int lanes) {
  const std::size_t axis = name.size() == 1 ? std::string_view("xyzw").find(name) : name.npos;
  const auto number = axis != name.npos ? WholeNumber{.magnitude = axis} : read_whole_number(name);
  if (!number || number->bits() >= static_cast<uint64_t>(lanes)) return std::nullopt;
  return static_cast<int>(number->magnitude);
}

std::optional<GridField> find_field(const std::vector<GridField>& fields, std::string_view name) {
  const auto whole = std::ranges::find(fields, name, &GridField::name);
  if (whole != fields.end()) return *whole;
  const std::size_t dot = name.rfind('.');
  const auto parent = std::ranges::find(fields, name.substr(0, dot), &GridField::name);
  if (parent == fields.end()) return std::nullopt;
  const auto lane = lane_named(name.substr(dot + 1), parent->values.bytes.lanes);
  if (!lane) return std::nullopt;
  GridField part = *parent;
  part.name = name;
  part.values.bytes.first_lane += *lane;
  part.values.bytes.lanes = 1;
  return part;
}

template <class Node>
NodePool pool_of(const Node* nodes, int dim, std::string array) {
  constexpr int64_t size = sizeof(Node);
  const auto* bytes = reinterpret_cast<const std::byte*>(nodes);
  return {std::move(array),
          bytes,
          {.first = bytes,
           .slot_stride_bytes = size * nodes_per_block(dim),
           .node_strides_bytes = {size, size * block_side, size * block_side * block_side}}};
}

FieldBytes member_of(const NodePool& pool, std::size_t offset_bytes, int lanes = 1,
                     Scalar scalar = Scalar::f32) {
  FieldBytes bytes = pool.elements;
  bytes.first += offset_bytes;
  bytes.lane_stride_bytes = size_of(scalar);
  bytes.scalar = scalar;
  bytes.lanes = lanes;
  return bytes;
}

std::vector<GridField> solver_fields(const GridView& grid, const NodePool& motion,
                                     const NodePool& projection) {
  using enum NodeField::Operation;
  const FieldBytes mass = member_of(motion, offsetof(NodeMotion, mass));
  const FieldBytes moving = member_of(motion, offsetof(NodeMotion, momentum), grid.dim);
  const FieldBytes prev_mass = member_of(projection, offsetof(NodeProjection, prev_mass));
  const auto count = [&](std::size_t at) { return member_of(projection, at, 1, Scalar::u8); };
  const auto vector = [&](std::size_t at) { return member_of(projection, at, grid.dim); };
  constexpr auto statuses = names_of(ProjectionStatus{});
  return {
      {"mass", "kg", {mass}},
      {"velocity", "m/s", {moving, grid.holds_velocity ? none : over, mass}},
      {"momentum", "kg m/s", {moving, grid.holds_velocity ? times : none, mass}},
      {"prev_mass", "kg", {prev_mass}},
      {"mass_change", "kg", {mass, minus, prev_mass}},
      {"projection_status",
       "",
       {member_of(projection, offsetof(NodeProjection, projection_status), 1, Scalar::u16)},
       {statuses.begin(), statuses.end()}},
      {"collider", "", {count(offsetof(NodeProjection, collider))}},
      {"further_colliders", "", {count(offsetof(NodeProjection, further_colliders))}},
      {"collision_normal", "", {vector(offsetof(NodeProjection, collision_normal))}},
      {"projection_scaled_dir", "m", {vector(offsetof(NodeProjection, projection_scaled_dir))}},
  };
}

}  // namespace

glm::dvec3 VdbFacts::position_of(glm::ivec3 voxel) const {
  glm::dvec3 position(translation[0], translation[1], translation[2]);
  for (int i = 0; i < 9; ++i) position[i / 3] += matrix.at(i) * voxel[i % 3];
  return position;
}

bool GridSource::has_field(std::string_view name) const {
  return find_field(fields, name).has_value();
}

GridField GridSource::field(std::string_view name) const {
  if (auto found = find_field(fields, name)) return *found;
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const GridField& field : fields) names.push_back(field.name);
  refuse("the grid's nodes have no field '{}'; they have {}, and NAME.x is one lane of a vector{}",
         name, fmt::join(names, ", "), suggest(name, names));
}

int64_t GridSource::physical_id(const NodePlace& node) const {
  const glm::ivec3 at = node.offset;
  const int32_t number =
      x_slowest ? at.z + blocks.side.z * (at.y + blocks.side.y * at.x) : blocks.number_of(at);
  const vdb::Tree::Section& leaves = blocks.tree.sections[vdb::leaf];
  const int64_t slot =
      tree ? (node.slot * vdb::alignment_bytes - leaves.first_bytes) / leaves.step_bytes
           : node.slot;
  return slot * blocks.nodes_per_block() + number;
}

GridSource source_of(const GridView& grid, const std::string& prefix) {
  const NodePool motion = pool_of(grid.motion, grid.dim, prefix + "nodes");
  const NodePool projection = pool_of(grid.projection, grid.dim, prefix + "projections");
  return {.blocks = {.dim = grid.dim,
                     .side = {block_side, block_side, grid.dim == 3 ? block_side : 1},
                     .cell_width = grid.cell_width,
                     .count = grid.block_count,
                     .slot_count = grid.block_capacity,
                     .table = grid.table,
                     .keys = grid.keys},
          .pools = {motion, projection},
          .fields = solver_fields(grid, motion, projection),
          .previous_owners = grid.previous_owners};
}

}  // namespace gridscope
