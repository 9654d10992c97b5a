// Commands that choose how a grid is drawn, and what in it is selected.
#include "app/commands/display.hpp"
#include "app/commands/grids/grid_commands.hpp"
#include "app/commands/grids/grid_replies.hpp"
#include "app/workspace/grids/grid_picture.hpp"
#include "app/workspace/grids/grid_world.hpp"

namespace gridscope {
namespace {

using Kind = WorldPick::Kind;

std::string field_or_off(const GridSource& grid, const Arguments& arguments, std::string_view flag,
                         const std::string& as_it_is) {
  if (!arguments.has(flag)) return as_it_is;
  const std::string& name = arguments.text(flag);
  return lower_case(name) == "off" && !grid.has_field(name) ? "" : grid.field(name).name;
}

Json display(Engine& engine, const Arguments& arguments) {
  const std::string name = grid_named(engine.workspace, arguments);
  const World world = world_of(engine, name);
  const GridState& state = engine.workspace.get<GridState>();
  WorldDisplay shown = arguments.has("--reset") ? WorldDisplay{} : state.display_of(name);
  shown.particles = arguments.choice<ParticleColoring>("--particles", shown.particles);
  shown.blocks = arguments.choice<BlockColoring>("--blocks", shown.blocks);
  shown.block_style = arguments.choice<BlockStyle>("--block-style", shown.block_style);
  shown.nodes = field_or_off(world.grid, arguments, "--nodes", shown.nodes);
  shown.arrows = field_or_off(world.grid, arguments, "--arrows", shown.arrows);
  shown.slice = arguments.choice<SliceAxis>("--slice", shown.slice);
  shown.colliders = arguments.on_off("--colliders", shown.colliders);
  shown.shadows = arguments.on_off("--shadows", shown.shadows);
  if (arguments.has("--slice") && shown.slice != SliceAxis::off) {
    if (world.dim() == 2) refuse("a 2D grid is its own slice; --nodes shows all of its nodes");
    shown.slice_node = node_to_slice(engine.device(), world,
                                     state.selected_in(name))[static_cast<int>(shown.slice) - 1];
  }
  shown.slice_node = static_cast<int32_t>(
      arguments.integer_in("--slice-at", INT32_MIN, INT32_MAX, shown.slice_node));
  if (arguments.has("--arrows") && !shown.arrows.empty() &&
      world.grid.field(shown.arrows).values.bytes.lanes < 2) {
    refuse("arrows need a vector, and '{}' is a scalar; --nodes colours by it", shown.arrows);
  }
  if (arguments.has("--blocks") && shown.blocks == BlockColoring::change && !world.other) {
    refuse("only a simulation has a previous grid to change from, and '{}' is made of arrays",
           name);
  }
  engine.workspace.edit<GridState>().displays[name] = shown;
  return shown;
}

Json set_selection(Engine& engine, const std::string& name, const WorldPick& what) {
  const World world = world_of(engine, name);
  Json reply{{"selected", what.kind}};
  if (what.kind == Kind::particle)
    reply.update(particle_reply(engine.device(), world, what.particle));
  if (what.kind == Kind::node) reply.update(node_reply(engine.device(), world, what.at));
  if (what.kind == Kind::block) {
    reply.update(block_reply(engine.device(), world, what.at));
    reply.erase("nodes");
  }
  engine.workspace.edit<GridState>().selection = {name, what};
  if (what.kind != Kind::nothing) engine.workspace.selection = {};
  return reply;
}

WorldPick pick_of_slot(const std::optional<glm::ivec3>& block, const char* memory, int64_t slot) {
  if (!block) refuse("slot {} of the {} holds no block", slot, memory);
  return {Kind::block, *block};
}

Json select(Engine& engine, const Arguments& arguments) {
  const std::string name = grid_named(engine.workspace, arguments);
  const World world = world_of(engine, name);
  const BlockGrid& grid = world.grid.blocks;
  constexpr std::array flags{"--block",     "--node",      "--particle",
                             "--hash-slot", "--pool-slot", "--none"};
  if (std::ranges::count_if(flags, [&](const char* flag) { return arguments.has(flag); }) > 1) {
    refuse("give only one of {}", fmt::join(flags, ", "));
  }
  WorldPick what =
      arguments.has("--none") ? WorldPick{} : engine.workspace.get<GridState>().selected_in(name);
  if (arguments.has("--block"))
    what = {Kind::block, coordinates_of(arguments, "--block", grid.dim)};
  if (arguments.has("--node")) what = {Kind::node, coordinates_of(arguments, "--node", grid.dim)};
  if (arguments.has("--particle")) {
    what = {.kind = Kind::particle,
            .particle = static_cast<uint32_t>(arguments.integer_in("--particle", 0, INT32_MAX))};
  }
  if (arguments.has("--hash-slot")) {
    const int64_t slot = arguments.integer_in("--hash-slot", 0, grid.table.capacity - 1);
    what = pick_of_slot(block_in_hash_slot(engine.device(), grid, slot), "hash table", slot);
  }
  if (arguments.has("--pool-slot")) {
    const int64_t slot = arguments.integer_in("--pool-slot", 0, grid.slot_count - 1);
    what = pick_of_slot(block_in_pool_slot(engine.device(), grid, slot), "pool", slot);
  }
  return set_selection(engine, name, what);
}

Pane& pane_of_grid(Workspace& workspace, const Arguments& arguments) {
  Pane& pane =
      workspace.panes[arguments.integer_in("--pane", 1, std::ssize(workspace.panes), 1) - 1];
  if (!has_grid(workspace, pane.subject)) {
    refuse("the view shows no grid; `show grid` puts one there");
  }
  return pane;
}

Json focus(Engine& engine, const Arguments& arguments) {
  Pane& pane = pane_of_grid(engine.workspace, arguments);
  const World world = world_of(engine, pane.subject);
  const SelectionReport report = inspect_selection(
      engine.device(), world, engine.workspace.get<GridState>().selected_in(pane.subject));
  if (!report.block) refuse("nothing with a place is selected; use `grid select` first");
  const BlockGrid& grid = world.grid.blocks;
  const Bounds block = grid.box_of(report.block->block);
  const glm::vec3 center = report.node ? grid.position_of(*report.node) : block.center();
  const double side = report.node ? 4 * grid.cell_width : std::max(block.size().x, block.size().y);
  constexpr double pixels_across = 280;
  const double sides_away = report.node ? 3.2 : 5;
  if (grid.dim == 2) {
    pane.flat = {
        .fitted = false, .center_x = center.x, .center_y = center.y, .zoom = pixels_across / side};
  } else {
    pane.orbit.fitted = false;
    pane.orbit.target = {center.x, center.y, center.z};
    pane.orbit.distance = sides_away * side;
  }
  return {{"center", std::vector(&center.x, &center.x + grid.dim)}};
}

Json pick(Engine& engine, const Arguments& arguments) {
  const Pane pane = pane_of_grid(engine.workspace, arguments);
  const auto scale = static_cast<float>(arguments.finite("--scale", 1));
  if (scale < 0.25F || scale > 16) refuse("--scale is {}, and must be from 0.25 to 16", scale);
  const ImageSize size = ImageSize::parse(arguments.text("--size"));
  const std::vector<int64_t> at = arguments.integers("--at");
  if (at.size() != 2 || at[0] < 0 || at[1] < 0 || at[0] >= size.width || at[1] >= size.height) {
    refuse("--at is '{}', and must be a pixel X,Y from 0,0 to {},{}", arguments.text("--at"),
           size.width - 1, size.height - 1);
  }
  return set_selection(engine, pane.subject,
                       pick_in_grid(engine, pane, {size.width, size.height, scale}, {at[0], at[1]},
                                    arguments.has("--block")));
}

}  // namespace

void add_grid_view_commands(CommandTable& table) {
  table.add(
      {"grid display [--particles off|material|speed|compression|block] "
       "[--blocks off|occupancy|mass|header|change] [--block-style wire|solid] [--nodes FIELD|off] "
       "[--arrows FIELD|off] [--slice off|x|y|z] [--slice-at NODE] [--colliders on|off] "
       "[--shadows on|off] [--reset] [--grid NAME]",
       "Chooses what a grid's view shows and how it is coloured, and replies all settings. A "
       "FIELD may be one lane, as `velocity.y`. A slice goes through the selection unless "
       "`--slice-at` gives its node coordinate.",
       Effect::views, display});
  table.add(
      {"grid select [--block I,J,K] [--node I,J,K] [--particle ID] [--hash-slot N] [--pool-slot N] "
       "[--none] [--grid NAME]",
       "Selects a block, a node or a particle; the selection follows it through time. Replies "
       "what is `selected` and how it is now, also when given no flag.",
       Effect::views, select});
  table.add({"grid pick --at X,Y --size WxH [--block] [--scale S] [--pane 1|2]",
             "Selects what a click would, at a pixel of the view at that size; with `--block`, the "
             "block that it is in. Replies as `grid select`.",
             Effect::views, pick});
  table.add({"grid focus [--pane 1|2]",
             "Moves the camera close to the selection, and replies that `center`.", Effect::views,
             focus});
}

}  // namespace gridscope
