// `grid new`, and the subject that keeps users' grids, display settings and the selection.
#include "app/commands/grids/grid_commands.hpp"
#include "app/commands/grids/grid_replies.hpp"
#include "app/workspace/grids/grid_world.hpp"
#include "app/workspace/grids/user_grids.hpp"

namespace gridscope {
namespace {

// Three columns are x, y and z, unless the block size is flat.
int dimension_of(Engine& engine, const UserGrid& grid, const Arguments& arguments) {
  if (arguments.has("--dim")) return static_cast<int>(arguments.integer_in("--dim", 2, 3));
  const int columns = columns_of_coordinates(engine.view(grid.blocks), grid.blocks);
  const bool flat_blocks = arguments.has("--block") && arguments.list("--block").size() == 2;
  return columns == 2 || (columns == 3 && flat_blocks) ? 2 : 3;
}

glm::ivec3 block_size_of(const Arguments& arguments, int dim) {
  if (!arguments.has("--block")) return glm::ivec3(0);
  std::vector<int64_t> sides = arguments.integers("--block");
  if (sides.size() == 1) sides.assign(dim, int64_t{sides.front()});
  if (std::ssize(sides) != dim || std::ranges::min(sides) < 1 ||
      std::ranges::max(sides) > max_block_side) {
    refuse("--block is '{}', and must be one number or {}, each from 1 to {}",
           arguments.text("--block"), dim, max_block_side);
  }
  return {sides[0], sides[1], dim == 3 ? sides[2] : 1};
}

void check_cell_width(double cell_width) {
  if (!(cell_width >= 1e-9 && cell_width <= 1e6)) {
    refuse("--cell is {}, and must be from 1e-9 to 1e6", cell_width);
  }
}

// An array's own name may have a comma.
Words pools_named(const Workspace& workspace, const Arguments& arguments) {
  const std::string& whole = arguments.text("--nodes");
  return workspace.arrays.find(whole) != nullptr ? Words{whole} : arguments.list("--nodes");
}

Json make_grid(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  UserGrid grid{.name = arguments.text("NAME"),
                .blocks = arguments.text("--blocks"),
                .nodes = pools_named(workspace, arguments),
                .cell_width = arguments.finite("--cell", 1)};
  check_new_name(workspace, grid.name);
  if (grid.name == solver_grid)
    refuse("'{}' is kept for the simulation's grid; choose another name", grid.name);
  check_cell_width(grid.cell_width);
  grid.options.dim = dimension_of(engine, grid, arguments);
  grid.options.side = block_size_of(arguments, grid.options.dim);
  grid.options.x_slowest = arguments.has("--x-slowest");
  grid.findings = blocks_of(engine, grid).findings();
  workspace.edit<GridState>().grids.put(grid);

  const GridSource source = world_of(engine, grid.name).grid;
  workspace.edit<GridState>().displays[grid.name] = {.nodes = source.fields.front().name};
  Json reply{{"name", grid.name},
             {"dim", source.blocks.dim},
             {"active_blocks", source.blocks.count},
             {"pool_blocks", source.blocks.slot_count},
             {"block_size",
              std::vector(&source.blocks.side.x, &source.blocks.side.x + source.blocks.dim)}};
  for (const GridField& field : source.fields) reply["fields"].push_back(field.name);
  return reply;
}

void remove(Engine& engine, const std::string& name) {
  GridState& state = engine.workspace.edit<GridState>();
  state.grids.erase(name);
  state.displays.erase(name);
  if (state.selection.grid == name) state.selection = {};
}

void check_unused(const Workspace& workspace, const std::string& array) {
  for (const UserGrid& grid : workspace.get<GridState>().grids) {
    if (grid.uses(array)) {
      refuse("the grid '{}' is made of '{}'; free that grid first", grid.name, array);
    }
  }
}

std::vector<Finding> findings(const Workspace& workspace) {
  std::vector<Finding> all;
  for (const UserGrid& grid : workspace.get<GridState>().grids) {
    all.insert(all.end(), grid.findings.begin(), grid.findings.end());
  }
  return all;
}

Json triple(glm::ivec3 at) { return {at.x, at.y, at.z}; }

glm::ivec3 triple(const Json& json) {
  const auto at = json.get<std::array<int32_t, 3>>();
  return {at[0], at[1], at[2]};
}

Json save(Engine& engine, CaptureWriter&) {
  const GridState& state = engine.workspace.get<GridState>();
  const WorldPick& selected = state.selection.what;
  Json saved{{"grids", Json::array()},
             {"displays", state.displays},
             {"selection",
              {{"grid", state.selection.grid},
               {"kind", selected.kind},
               {"at", triple(selected.at)},
               {"particle", selected.particle}}}};
  for (const UserGrid& grid : state.grids) {
    saved["grids"].push_back({{"name", grid.name},
                              {"blocks", grid.blocks},
                              {"nodes", grid.nodes},
                              {"dim", grid.options.dim},
                              {"block", triple(grid.options.side)},
                              {"x_slowest", grid.options.x_slowest},
                              {"cell", grid.cell_width}});
  }
  return saved;
}

void load(Workspace& workspace, const Json& saved, CaptureReader&) {
  GridState& state = workspace.edit<GridState>();
  for (const Json& entry : saved.at("grids")) {
    const UserGrid grid{
        .name = entry.at("name"),
        .blocks = workspace.arrays.at(entry.at("blocks").get<std::string>()).name,
        .nodes = entry.at("nodes").get<Words>(),
        .options = {entry.at("dim"), triple(entry.at("block")), entry.at("x_slowest")},
        .cell_width = entry.at("cell")};
    if (grid.options.dim != 2 && grid.options.dim != 3) {
      refuse("the grid '{}' has {} dimensions", grid.name, grid.options.dim);
    }
    for (const std::string& pool : grid.nodes) workspace.arrays.at(pool);
    check_cell_width(grid.cell_width);
    state.grids.put(grid);
  }
  saved.at("displays").get_to(state.displays);
  const Json& selection = saved.at("selection");
  state.selection = {selection.at("grid"),
                     {selection.at("kind").get<WorldPick::Kind>(), triple(selection.at("at")),
                      selection.at("particle")}};
}

}  // namespace

void add_user_grid_commands(CommandTable& table) {
  table.add(
      {"grid new NAME --blocks ARRAY --nodes ARRAY,... [--dim 2|3] [--block X,Y,Z] [--cell H] "
       "[--x-slowest]",
       "Reads two arrays as a sparse grid. `--blocks` has a row of integers for each block: x, "
       "y, z and perhaps its slot, which is otherwise the row's number. `--nodes` is the pool, "
       "of any type: [slots, z, y, x], [slots, nodes] or, with `--block`, flat. Several pools "
       "may each hold some of the fields. Duplicate "
       "coordinates and slots out of range are findings.",
       Effect::edits, make_grid});
}

Subject grid_subject() {
  return {
      .key = "grids",
      .title = "Grids",
      .names = [](const Workspace& workspace) { return workspace.get<GridState>().grids.names(); },
      .describe =
          [](const Workspace& workspace, const std::string& name) {
            const UserGrid& grid = workspace.get<GridState>().grids.at(name);
            return fmt::format("{}D · {} blocks", grid.options.dim,
                               format_count(workspace.arrays.at(grid.blocks).layout.extents[0]));
          },
      .views = [](const Workspace&, const std::string&) { return Words{"grid", "grid-memory"}; },
      .findings = findings,
      .remove = remove,
      .check_unused = check_unused,
      .follow = follow_user_grids,
      .save = save,
      .load = load};
}

}  // namespace gridscope
