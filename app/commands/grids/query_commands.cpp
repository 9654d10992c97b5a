// Commands that read a grid: its totals, a block, a node or a particle.
#include "app/commands/grids/grid_commands.hpp"
#include "app/commands/grids/grid_replies.hpp"
#include "app/workspace/grids/grid_world.hpp"

namespace gridscope {
namespace {

World world_named(Engine& engine, const Arguments& arguments) {
  const std::string name = grid_named(engine.workspace, arguments);
  World world = world_of(engine, name);
  if (!arguments.has("--previous")) return world;
  check_has_previous(world, name);
  return world.previous();
}

Json stats(Engine& engine, const Arguments& arguments) {
  const World world = world_named(engine, arguments);
  const BlockGrid& grid = world.grid.blocks;
  const GridFacts facts = inspect_grid(engine.device(), world);
  const GridTotals& totals = facts.totals;
  const ProbeCensus& census = facts.census;
  Json fields = Json::array();
  for (const GridField& field : world.grid.fields) fields.push_back(field.name);
  Json reply{{"active_blocks", grid.count},
             {"blocks_with_mass", totals.blocks_with_mass},
             {"nodes_with_mass", totals.nodes_with_mass},
             {"mass", totals.mass},
             {"hash_capacity", grid.table.capacity},
             {"hash_load", census.load(grid)},
             {"mean_probes", census.mean_reads()},
             {"longest_probe", census.longest},
             {"pool_blocks", grid.slot_count},
             {"dim", grid.dim},
             {"block_size", std::vector(&grid.side.x, &grid.side.x + grid.dim)},
             {"cell", world.scene.cell_width},
             {"fields", fields}};
  const auto corner = [&](glm::ivec3 at) {
    return facts.active.count == 0 ? Json() : Json(std::vector(&at.x, &at.x + grid.dim));
  };
  reply.update({{"active_voxels", facts.active.count},
                {"min", corner(facts.active.low)},
                {"max", corner(facts.active.high)},
                {"hash_table", world.grid.user_table          ? "user"
                               : world.grid.is_table_borrowed ? "gridscope"
                                                              : "solver"}});
  if (const auto& table = world.grid.user_table) {
    reply.update({{"hash_capacity", table->capacity},
                  {"hash_load", static_cast<double>(table->keys) / table->capacity},
                  {"mean_probes", nullptr},
                  {"longest_probe", nullptr},
                  {"hash_keys", table->keys},
                  {"clusters", table->clusters},
                  {"longest_cluster", table->longest_cluster}});
  }
  if (const auto& tree = world.grid.tree) {
    reply.update({{"type", tree->kind},
                  {"class", tree->grid_class},
                  {"upper_nodes", tree->boxes[vdb::upper].size()},
                  {"lower_nodes", tree->boxes[vdb::lower].size()},
                  {"active_tiles", tree->tiles.size()},
                  {"voxel_size", tree->voxel_size},
                  {"matrix", tree->matrix},
                  {"translation", tree->translation}});
  }
  if (facts.changes) {
    reply["new_blocks"] = facts.changes->added;
    reply["kept_blocks"] = facts.changes->kept;
    reply["freed_blocks"] = facts.changes->freed;
  }
  return reply;
}

auto at_coordinates(Json (*reply)(Device&, const World&, glm::ivec3)) {
  return [reply](Engine& engine, const Arguments& arguments) {
    const World world = world_named(engine, arguments);
    return reply(engine.device(), world, coordinates_of(arguments, "--at", world.dim()));
  };
}

Json particle(Engine& engine, const Arguments& arguments) {
  if (!has_grid(engine.workspace, solver_grid))
    refuse("there is no simulation; start one with `sim new` or `scene`");
  return particle_reply(engine.device(), world_of(engine, solver_grid), arguments.integer("ID"));
}

}  // namespace

void add_grid_query_commands(CommandTable& table) {
  table.add({"grid stats [--grid NAME] [--previous]",
             "Sums up a grid: `active_blocks` (a VDB's leaves), `active_voxels` with the `min` and "
             "`max` of their indices, `blocks_with_mass`, `mass` and the nodes' `fields`. "
             "`hash_table` says whose table `hash_capacity`, `hash_load`, `mean_probes` and "
             "`longest_probe` are of; the user's own has `clusters` and a `longest_cluster` in "
             "place of probes. A VDB adds its `type`, `class`, counts of nodes and transform, and "
             "a grid that moves by steps `new_blocks`, `kept_blocks` and `freed_blocks`. Without "
             "`--grid`, every `grid` command means the grid in view, or else the simulation's. "
             "`--previous` reads the grid of the step before.",
             Effect::reads, stats});
  table.add(
      {"grid block --at I,J,K [--grid NAME] [--previous]",
       "Looks a block up by its signed coordinates. Replies `active`, the `virtual` id, the "
       "`probes` that lead to its `hash_slot`, the `header` and `physical` ids, `addresses`, its "
       "`change` since the substep before, its `mass`, and `nodes` with every field.",
       Effect::reads, at_coordinates(block_reply)});
  table.add(
      {"grid node --at I,J,K [--grid NAME] [--previous]",
       "Looks a node up by its signed coordinates. Replies `active`, its `block` with the ids, "
       "its own `physical` id and `addresses`, and each field under its name: `mass`, "
       "`velocity`, `momentum`, `prev_mass`, `projection_status` and so on. In a VDB, `active` is "
       "the voxel's own bit, and it adds what the `value` is `held_by`, the `path` from the root, "
       "and the offsets in the buffer of its `mask` bit and its value.",
       Effect::reads, at_coordinates(node_reply)});
  table.add(
      {"grid particle ID",
       "Replies a particle's state, its `place` in memory, its `home` block, and its `stencil`: "
       "the 9 or 27 nodes that it touches, with their weights. Ids count from 0 in the order in "
       "which particles were added.",
       Effect::reads, particle});
}

}  // namespace gridscope
