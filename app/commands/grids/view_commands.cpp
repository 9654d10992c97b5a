// Commands that choose how a grid is drawn, and what in it is selected.
#include "app/commands/arrays/array_commands.hpp"
#include "app/commands/display.hpp"
#include "app/commands/grids/grid_commands.hpp"
#include "app/commands/grids/grid_replies.hpp"
#include "app/commands/grids/volume_flags.hpp"
#include "app/workspace/grids/array_in_space.hpp"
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
  WorldDisplay shown = state.display_of(name);
  if (arguments.has("--reset")) {
    const UserGrid* users = state.grids.find(name);
    shown = users != nullptr && users->parts.makeup != GridMakeup::blocks
                ? users->first_display(world.grid.fields.front().name)
                : WorldDisplay{};
  }
  if (take_volume_flags(arguments, shown.volume) && shown.volume.style > VolumeStyle::automatic) {
    if (world.dim() == 2)
      refuse("'{}' is 2D, and a surface or fog needs three dimensions; --nodes colours it", name);
    if (shown.nodes.empty()) shown.nodes = world.grid.fields.front().name;
  }
  shown.volume.levels = arguments.choice<TreeLevels>("--levels", shown.volume.levels);
  if (shown.volume.levels != TreeLevels::off && !world.grid.tree && arguments.has("--levels"))
    refuse("only a VDB has levels; --blocks outlines the blocks of '{}'", name);
  if (arguments.has("--colormap"))
    shown.colormap = arguments.text("--colormap") == "auto"
                         ? std::nullopt
                         : std::optional(arguments.choice<Colormap>("--colormap"));
  if (arguments.has("--range"))
    shown.range =
        arguments.text("--range") == "auto" ? std::nullopt : std::optional(range_from(arguments));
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
  if (arguments.has("--blocks") && shown.blocks == BlockColoring::change)
    check_has_previous(world, name);
  check_display(shown);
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
  if (grid.tree.exists() && (arguments.has("--hash-slot") || arguments.has("--pool-slot")))
    refuse("'{}' is a tree, with no hash table and no pool; give --block or --node", name);
  if (arguments.has("--hash-slot")) {
    const int64_t slot = arguments.integer_in("--hash-slot", 0, world.grid.table_capacity() - 1);
    what = pick_of_slot(block_in_hash_slot(engine.device(), world.grid, slot), "hash table", slot);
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
  if (!has_grid(workspace, pane.subject) && !is_in_space(pane)) {
    refuse("the view shows no grid; `show grid` puts one there");
  }
  return pane;
}

Json focus(Engine& engine, const Arguments& arguments) {
  Pane& pane = pane_of_grid(engine.workspace, arguments);
  const World world = world_in(engine, pane);
  const SelectionReport report = *selection_in(engine, pane);
  if (!report.block && !(is_in_space(pane) && (report.node || report.particle)))
    refuse("nothing with a place is selected; use `{}` first",
           is_in_space(pane) ? "select" : "grid select");
  const BlockGrid& grid = world.grid.blocks;
  const Bounds block = grid.box_of(report.block ? report.block->block : glm::ivec3(0));
  const glm::vec3 center = report.node    ? grid.position_of(*report.node)
                           : report.block ? block.center()
                                          : report.particle->record.position;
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
  const WorldPick picked = pick_in_grid(engine, pane, {size.width, size.height, scale},
                                        {at[0], at[1]}, arguments.has("--block"));
  if (!is_in_space(pane)) return set_selection(engine, pane.subject, picked);
  const int64_t flat = element_of_pick(engine.workspace, pane, picked);
  engine.workspace.selection = {};
  Json reply{{"selected", flat < 0 ? "nothing" : "element"}};
  if (flat >= 0)
    reply.update(jump_to(engine, Array(engine.workspace.arrays.at(pane.subject)), flat));
  return reply;
}

}  // namespace

void add_grid_view_commands(CommandTable& table) {
  table.add({fmt::format(
                 "grid display [--particles off|material|speed|compression|block] "
                 "[--blocks off|occupancy|mass|header|change] [--block-style wire|solid] [--nodes "
                 "FIELD|off] "
                 "[--arrows FIELD|off] [--slice off|x|y|z] [--slice-at NODE] [--colliders on|off] "
                 "[--shadows on|off] {} [--levels off|upper|lower|leaves] [--colormap MAP|auto] "
                 "[--range LOW,HIGH|auto] [--reset] [--grid NAME]",
                 volume_flags),
             "Chooses what a grid's view shows and how it is coloured, and replies all settings. A "
             "FIELD may be one lane, as `velocity.y`. A slice goes through the selection unless "
             "`--slice-at` gives its node coordinate. `--iso` draws the field of `--nodes` as the "
             "surface at that value, `--threshold` as the voxels that reach it, and `--opacity` as "
             "fog, with places from 0 to 1 on the colour scale. `--clip` gives the least and the "
             "greatest node that is drawn, and `--levels` outlines a VDB's nodes.",
             Effect::views, display});
  table.add(
      {"grid select [--block I,J,K] [--node I,J,K] [--particle ID] [--hash-slot N] [--pool-slot N] "
       "[--none] [--grid NAME]",
       "Selects a block, a node or a particle; the selection follows it through time. Replies "
       "what is `selected` and how it is now, also when given no flag.",
       Effect::views, select});
  table.add({"grid pick --at X,Y --size WxH [--block] [--scale S] [--pane 1|2]",
             "Selects what a click would, at a pixel of the view at that size; with `--block`, the "
             "block that it is in. Replies as `grid select`, or in an array's volume or points as "
             "`jump`.",
             Effect::views, pick});
  table.add({"grid focus [--pane 1|2]",
             "Moves the camera close to the selection, and replies that `center`.", Effect::views,
             focus});
}

}  // namespace gridscope
