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
  if (!world.other)
    refuse("only a simulation has a previous grid, and '{}' is made of arrays", name);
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
  table.add(
      {"grid stats [--grid NAME] [--previous]",
       "Sums up a grid: `active_blocks`, `blocks_with_mass`, `mass`, `hash_capacity`, "
       "`hash_load`, `mean_probes`, `longest_probe` and the nodes' `fields`; for a simulation also "
       "`new_blocks`, `kept_blocks` and `freed_blocks`. Without `--grid`, "
       "every `grid` command means the grid in view, or else the simulation's. `--previous` "
       "reads the simulation's grid of the substep before.",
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
       "`velocity`, `momentum`, `prev_mass`, `projection_status` and so on.",
       Effect::reads, at_coordinates(node_reply)});
  table.add(
      {"grid particle ID",
       "Replies a particle's state, its `place` in memory, its `home` block, and its `stencil`: "
       "the 9 or 27 nodes that it touches, with their weights. Ids count from 0 in the order in "
       "which particles were added.",
       Effect::reads, particle});
}

}  // namespace gridscope
