// `grid new` and `grid set`, and the subject that keeps users' grids, display settings and the
// selection.
#include "app/commands/grids/grid_commands.hpp"
#include "app/commands/grids/grid_replies.hpp"
#include "app/workspace/grids/grid_picture.hpp"
#include "app/workspace/grids/grid_steps.hpp"
#include "app/workspace/grids/grid_world.hpp"
#include "app/workspace/grids/user_grids.hpp"

namespace gridscope {
namespace {

// Three columns are x, y and z, unless the block size is flat.
int dimension_of(Engine& engine, const GridParts& parts, const Arguments& arguments) {
  if (arguments.has("--dim")) return static_cast<int>(arguments.integer_in("--dim", 2, 3));
  const bool flat_blocks = arguments.has("--block") && arguments.list("--block").size() == 2;
  if (parts.blocks.empty()) return flat_blocks ? 2 : 3;
  const int columns = columns_of_coordinates(engine.view(parts.blocks), parts.blocks);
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

// An array's own name may have a comma.
Words pools_named(const Workspace& workspace, const Arguments& arguments) {
  const std::string& whole = arguments.text("--nodes");
  return workspace.arrays.find(whole) != nullptr ? Words{whole} : arguments.list("--nodes");
}

void refuse_any_of(const Arguments& arguments, std::initializer_list<const char*> flags,
                   std::string_view reason) {
  for (const char* flag : flags) {
    if (arguments.has(flag)) refuse("{} {}; leave it out", flag, reason);
  }
}

void choose_voxels(GridParts& parts, const Arguments& arguments) {
  if (arguments.has("--columns")) parts.read_as_voxels(columns_from(arguments.text("--columns")));
  parts.batch = arguments.integer("--batch", parts.batch);
  if (arguments.has("--batch") && parts.batch != 0 && parts.columns.find('b') == std::string::npos)
    refuse("--batch is {}, but the columns {} have no batch; name one with --columns, as in b,y,x",
           parts.batch, fmt::join(parts.columns, ","));
}

GridParts parts_from(Engine& engine, const Arguments& arguments) {
  const std::initializer_list<const char*> of_blocks{"--blocks",    "--block",    "--dim",
                                                     "--x-slowest", "--hash",     "--hash-slots",
                                                     "--empty",     "--key-bits", "--key-bias"};
  if (arguments.has("--nanovdb")) {
    refuse_any_of(arguments, of_blocks, "is not for a NanoVDB buffer, which describes itself");
    refuse_any_of(arguments, {"--voxels", "--nodes", "--cell", "--columns", "--batch"},
                  "is not for a NanoVDB buffer, which describes itself");
    return {GridMakeup::nanovdb, arguments.text("--nanovdb")};
  }
  if (!arguments.has("--voxels") && !arguments.has("--blocks") && !arguments.has("--hash"))
    refuse("give --blocks, --voxels or --hash with --nodes, or give --nanovdb");
  GridParts parts{.nodes = pools_named(engine.workspace, arguments),
                  .cell_width = arguments.finite("--cell", 1)};
  check_cell_width(parts.cell_width);
  if (arguments.has("--voxels")) {
    refuse_any_of(arguments, of_blocks, "is for blocks, and not for --voxels");
    parts.blocks = arguments.text("--voxels");
    if (!arguments.has("--columns"))
      parts.read_as_voxels(
          likely_columns(engine.device(), engine.view(parts.blocks), parts.blocks));
    choose_voxels(parts, arguments);
    return parts;
  }
  refuse_any_of(arguments, {"--columns", "--batch"}, "is for --voxels");
  if (!arguments.has("--hash"))
    refuse_any_of(arguments, {"--hash-slots", "--empty", "--key-bits", "--key-bias"},
                  "is for --hash");
  parts.blocks = arguments.text("--blocks", "");
  parts.hash = arguments.text("--hash", "");
  if (parts.hash.empty()) engine.workspace.arrays.at(parts.blocks);
  parts.hash_slots = arguments.text("--hash-slots", "");
  parts.keys = {arguments.text("--empty", "-1"), arguments.text("--key-bits", "")};
  if (arguments.has("--key-bias")) parts.keys.bias = arguments.integer("--key-bias");
  parts.options.dim = dimension_of(engine, parts, arguments);
  parts.options.side = block_size_of(arguments, parts.options.dim);
  parts.options.x_slowest = arguments.has("--x-slowest");
  return parts;
}

Json make_grid(Engine& engine, const Arguments& arguments) {
  const std::string& name = arguments.text("NAME");
  check_new_grid_name(engine.workspace, name);
  return add_grid(engine, {name, parts_from(engine, arguments)});
}

Json set_voxels(Engine& engine, const Arguments& arguments) {
  const std::string name = grid_named(engine.workspace, arguments);
  const UserGrid* found = engine.workspace.get<GridState>().grids.find(name);
  if (found == nullptr || found->parts.makeup != GridMakeup::voxels)
    refuse("'{}' is no list of voxels, so it has no columns or batches", name);
  UserGrid grid = *found;
  choose_voxels(grid.parts, arguments);
  const WorldDisplay shown = engine.workspace.get<GridState>().display_of(name);
  const Json reply = add_grid(engine, std::move(grid));
  engine.workspace.edit<GridState>().displays[name] = shown;
  return reply;
}

void remove(Engine& engine, const std::string& name) {
  GridState& state = engine.workspace.edit<GridState>();
  const UserGrid grid = state.grids.at(name);
  state.grids.erase(name);
  state.displays.erase(name);
  if (state.selection.grid == name) state.selection = {};
  const std::string& buffer = grid.parts.blocks;
  if (grid.owns_buffer && grid_made_of(engine.workspace, buffer).empty())
    subject_of(engine.workspace, buffer).remove(engine, buffer);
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

std::string describe_grid(const Workspace& workspace, const std::string& name) {
  const GridParts parts = workspace.get<GridState>().grids.at(name).parts_at(workspace.cursor);
  const Layout& layout = workspace.arrays.at(parts.arrays().front()).layout;
  if (parts.makeup == GridMakeup::nanovdb) return "VDB · " + format_bytes(layout.span().size());
  return fmt::format("{}D · {} {}", parts.options.dim, format_count(layout.extents[0]),
                     parts.blocks.empty() ? "slots" : name_of(parts.makeup));
}

Words views_of_grid(const Workspace& workspace, const std::string& name) {
  const UserGrid& grid = workspace.get<GridState>().grids.at(name);
  Words views{"grid"};
  if (has_steps(workspace, grid)) views.emplace_back("grid-compare");
  if (grid.parts.makeup != GridMakeup::nanovdb) views.emplace_back("grid-memory");
  return views;
}

}  // namespace

void check_new_grid_name(const Workspace& workspace, const std::string& name) {
  check_new_name(workspace, name);
  if (name == solver_grid)
    refuse("'{}' is kept for the simulation's grid; choose another name", name);
}

Json add_grid(Engine& engine, UserGrid grid) {
  const GridParts parts = grid.parts = grid.parts_at(engine.workspace.cursor);
  Json reply{{"name", grid.name}};
  const GridSource source = add_user_grid(engine, std::move(grid));
  const BlockGrid& blocks = source.blocks;
  reply.update({{"dim", blocks.dim},
                {"active_blocks", blocks.count},
                {"pool_blocks", blocks.slot_count},
                {"block_size", std::vector(&blocks.side.x, &blocks.side.x + blocks.dim)}});
  for (const GridField& field : source.fields) reply["fields"].push_back(field.name);
  if (source.tree)
    reply.update(
        {{"type", source.tree->kind}, {"class", source.tree->grid_class}, {"array", parts.blocks}});
  if (parts.makeup != GridMakeup::voxels) return reply;
  const std::string columns = fmt::to_string(fmt::join(parts.columns, ","));
  if (const int64_t rows = engine.workspace.arrays.at(parts.blocks).layout.extents[0];
      blocks.count == 0 && rows != 0) {
    refuse(
        "read as {}, none of the {} rows of '{}' is in batch {}; give another --batch, or other "
        "--columns",
        columns, format_count(rows), parts.blocks, parts.batch);
  }
  reply.update({{"columns", columns}, {"batch", parts.batch}});
  return reply;
}

void add_user_grid_commands(CommandTable& table) {
  table.add(
      {"grid new NAME [--blocks ARRAY] [--voxels ARRAY] [--nanovdb ARRAY] [--nodes ARRAY,...] "
       "[--dim 2|3] [--block X,Y,Z] [--cell H] "
       "[--x-slowest] [--columns b,z,y,x] [--batch N] [--hash ARRAY] [--hash-slots ARRAY] [--empty "
       "KEY] [--key-bits x21,y21,z21|morton] [--key-bias N]",
       "Reads arrays as a sparse grid, in place. `--blocks` has a row of integers for each block: "
       "x, "
       "y, z and perhaps its slot, which is otherwise the row's number. `--nodes` is the pool, "
       "of any type: [slots, z, y, x], [slots, nodes] or, with `--block`, flat. Several pools "
       "may each hold some of the fields. `--hash` has the keys of your own table, beside "
       "`--blocks` or in its place. "
       "`--voxels` has a row for each voxel, and `--nodes` then its features; the reply says how "
       "its `columns` were read. "
       "`--nanovdb` is a NanoVDB buffer. What does not hold together, such as duplicate "
       "coordinates, is a finding.",
       Effect::edits, make_grid});
  table.add({"grid set [--columns b,z,y,x] [--batch N] [--grid NAME]",
             "Reads a list of voxels with other columns, or shows another of its batches. Replies "
             "as `grid new`.",
             Effect::edits, set_voxels});
}

Subject grid_subject() {
  return {
      .key = "grids",
      .title = "Grids",
      .names = [](const Workspace& workspace) { return workspace.get<GridState>().grids.names(); },
      .describe = describe_grid,
      .views = views_of_grid,
      .findings = findings,
      .remove = remove,
      .check_unused = check_unused,
      .follows_reloads = true,
      .forget =
          [](Workspace& workspace, const std::string& array) {
            if (workspace.get<GridState>().displays.contains(array) && !has_grid(workspace, array))
              workspace.edit<GridState>().displays.erase(array);
          },
      .follow =
          [](Engine& engine) {
            follow_user_grids(engine);
            forget_hidden_worlds(engine);
          },
      .save = [](Engine& engine, CaptureWriter&) { return grids_to_json(engine.workspace); },
      .load = [](Workspace& workspace, const Json& saved,
                 CaptureReader&) { load_grids(saved, workspace); }};
}

}  // namespace gridscope
