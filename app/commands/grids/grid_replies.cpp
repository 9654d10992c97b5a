#include "app/commands/grids/grid_replies.hpp"

#include "app/workspace/grids/grid_world.hpp"

namespace gridscope {
namespace {

template <class Vector>
Json listed(const Vector& vector, int dim) {
  Json list = Json::array();
  for (int axis = 0; axis < dim; ++axis) list.push_back(vector[axis]);
  return list;
}

Json listed(const std::optional<glm::ivec3>& block, int dim) {
  return block ? listed(*block, dim) : Json();
}

Json rows_of(const glm::mat3& matrix, int dim) {
  Json rows = Json::array();
  for (int row = 0; row < dim; ++row) {
    rows.push_back(listed(glm::vec3(matrix[0][row], matrix[1][row], matrix[2][row]), dim));
  }
  return rows;
}

// A user's field may have the name of one of the reply's own keys.
void add_fields(Json& reply, const GridSource& grid, const std::vector<FieldValue>& values) {
  for (std::size_t i = 0; i < grid.fields.size(); ++i) {
    const GridField& field = grid.fields[i];
    const bool taken = reply.contains(field.name) || field.name == "ok" || field.name == "error";
    Json& value = reply[taken ? "field_" + field.name : field.name];
    value = values[i].size() == 1 ? Json(values[i].front()) : Json(values[i]);
    if (values[i].front().bits < field.categories.size())
      value = field.categories[values[i].front().bits];
  }
}

// From the virtual id down to the address of one of the block's nodes.
Json ids_of(const GridSource& grid, const BlockReport& report, glm::ivec3 offset) {
  const BlockProbe& probe = report.probe;
  Json reply{{"active", report.active()}, {"block", listed(report.block, grid.blocks.dim)}};
  if (report.change) reply["change"] = *report.change;
  if (!grid.tree) {
    reply["virtual"] = has_key(report.block) ? Json(key_of(report.block)) : Json();
    reply["probes"] = Json::array();
    for (int32_t i = 0; !grid.user_table && i < std::ssize(probe.chain); ++i)
      reply["probes"].push_back(grid.blocks.table.slot_after(probe.first_slot, i));
    const int32_t slot = grid.user_table   ? probe.user_slot
                         : report.active() ? probe.last_slot(grid.blocks)
                                           : -1;
    reply["hash_slot"] = slot >= 0 ? Json(slot) : Json();
  }
  reply["header"] = report.active() ? Json(probe.header) : Json();
  reply["physical"] = probe.slot >= 0 ? Json(grid.physical_id({probe.slot, offset})) : Json();
  if (probe.slot < 0) return reply;
  for (const PoolAddress& at : addresses_of(grid, report, offset)) {
    reply["addresses"].push_back({{"array", at.array},
                                  {"offset", at.offset_bytes},
                                  {"address", fmt::format("{:#x}", at.address)}});
  }
  if (grid.previous_owners != nullptr)
    reply["previous_owner"] = listed(report.previous_owner, grid.blocks.dim);
  return reply;
}

// From the root down to the voxel's bit and its bytes. Offsets count from the start of the buffer.
void add_voxel(Json& reply, const GridSource& grid, glm::ivec3 voxel, const VoxelReport& report) {
  const vdb::Path& path = report.found.path;
  reply["active"] = path.is_active && !report.values.empty();
  reply["held_by"] = report.holder();
  reply["position"] = listed(grid.tree->position_of(voxel), 3);
  reply["path"] = Json::array();
  if (grid.blocks.tree.root_bytes >= 0)
    reply["path"].push_back({{"node", "root"},
                             {"offset", grid.blocks.tree.root_bytes},
                             {"entry", path.root_tile >= 0 ? Json(path.root_tile) : Json()}});
  for (int level = 0; level < path.depth; ++level) {
    reply["path"].push_back({{"node", std::array{"upper", "lower", "leaf"}.at(level)},
                             {"offset", path.nodes_bytes.at(level)},
                             {"entry", vdb::entry_of(level, voxel)}});
  }
  if (const int level = path.depth - 1; level >= 0) {
    const int32_t entry = vdb::entry_of(level, voxel);
    reply["mask"] = {
        {"offset", path.nodes_bytes.at(level) + vdb::active_mask_at(level) + entry / 8},
        {"bit", entry % 8}};
  }
  reply["value_offset"] = report.values.empty() ? Json() : Json(report.found.value_bytes);
  if (!report.values.empty()) add_fields(reply, grid, report.values);
}

}  // namespace

std::string grid_named(const Workspace& workspace, const Arguments& arguments) {
  std::string name = arguments.text("--grid", current_grid(workspace));
  if (name.empty() || (name == solver_grid && !has_grid(workspace, name))) {
    refuse(
        "there is no grid; start a simulation with `sim new` or `scene`, or read two arrays as one "
        "with `grid new`");
  }
  return name;
}

glm::ivec3 coordinates_of(const Arguments& arguments, std::string_view flag, int dim) {
  const std::vector<int64_t> given = arguments.integers(flag);
  if (std::ssize(given) != dim) {
    refuse("the grid is {}D, so {} takes {} coordinates, not {}", dim, flag, dim, given.size());
  }
  constexpr int64_t farthest = 1 << 30;
  glm::ivec3 at(0);
  for (int axis = 0; axis < dim; ++axis) {
    if (given[axis] < -farthest || given[axis] > farthest) {
      refuse("{} has {}, and coordinates are within {} of zero", flag, given[axis],
             format_count(farthest));
    }
    at[axis] = static_cast<int>(given[axis]);
  }
  return at;
}

void check_has_previous(const World& world, const std::string& name) {
  if (world.other) return;
  refuse(
      "'{}' has no previous grid; only a simulation has, and a grid of a series, of a recording or "
      "of arrays that were reloaded",
      name);
}

Json block_reply(Device& device, const World& world, glm::ivec3 block) {
  const BlockGrid& grid = world.grid.blocks;
  const BlockReport report = inspect_block(device, world, block);
  Json reply = ids_of(world.grid, report, glm::ivec3(0));
  if (report.nodes.empty()) return reply;
  const BlockSummary summary = summary_of(device, world.grid, report.probe.header);
  reply["mass"] = summary.mass;
  reply["nodes_with_mass"] = summary.nodes_with_mass;
  if (std::ssize(report.nodes) < grid.nodes_per_block()) {
    reply["nodes_left_out"] = grid.nodes_per_block() - std::ssize(report.nodes);
  }
  for (int32_t i = 0; i < std::ssize(report.nodes); ++i) {
    Json node{{"node", listed(block * grid.side + grid.offset_at(i), grid.dim)}};
    if (grid.tree.exists()) node["active"] = report.is_on(grid.offset_at(i));
    add_fields(node, world.grid, report.nodes[i]);
    reply["nodes"].push_back(std::move(node));
  }
  return reply;
}

Json node_reply(Device& device, const World& world, glm::ivec3 node) {
  const BlockGrid& grid = world.grid.blocks;
  const glm::ivec3 offset = grid.offset_of(node);
  const BlockReport report =
      inspect_block(device, world, grid.block_of(node), grid.number_of(offset));
  Json reply = ids_of(world.grid, report, offset);
  reply["node"] = listed(node, grid.dim);
  reply["offset"] = listed(offset, grid.dim);
  reply["position"] = listed(glm::dvec3(node) * world.scene.cell_width, grid.dim);
  if (grid.tree.exists()) {
    add_voxel(reply, world.grid, node, inspect_voxel(device, world.grid, node));
  } else if (const auto* values = report.node(grid.number_of(offset))) {
    add_fields(reply, world.grid, *values);
  }
  if (grid.knows_activity() && !reply.contains("value")) reply["value"] = nullptr;
  return reply;
}

Json particle_reply(Device& device, const World& world, int64_t id) {
  const int32_t count = world.particles.count;
  if (count == 0) refuse("this grid has no particles");
  const auto report = id >= 0 && id < count ? inspect_particle(device, world, id) : std::nullopt;
  if (!report) refuse("there is no particle {}; ids run from 0 to {}", id, count - 1);
  const ParticleRecord& record = report->record;
  const int dim = world.dim();
  Json stencil = Json::array();
  for (const StencilNode& tap : report->stencil) {
    stencil.push_back({{"node", listed(tap.node, dim)}, {"weight", tap.weight}});
  }
  return {{"id", id},
          {"place", record.place},
          {"material", report->material},
          {"failed", record.tag.failed != 0},
          {"broken", record.tag.broken != 0},
          {"mass", report->mass},
          {"volume", record.volume},
          {"position", listed(record.position, dim)},
          {"velocity", listed(record.velocity, dim)},
          {"deformation", rows_of(record.deformation, dim)},
          {"velocity_gradient", rows_of(record.velocity_gradient, dim)},
          {"compression", report->compression},
          {"plastic", record.plastic},
          {"home", listed(report->home, dim)},
          {"stencil", stencil}};
}

}  // namespace gridscope
