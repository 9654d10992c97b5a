#include "app/workspace/grids/grid_world.hpp"

#include "app/workspace/simulation/live_simulation.hpp"
#include "gpu/mpm/shown_world.hpp"

namespace gridscope {
namespace {

constexpr std::string_view next_prefix = "grid.next.";
constexpr std::string_view previous_prefix = "grid.previous.";

// Everything that an index depends on.
struct IndexKey {
  std::shared_ptr<const Event> last_event;  // to touch the coordinates
  uint64_t lent_revision = 0;               // lent memory changes without events of its own
  std::string array;
  Type type;
  Layout layout;
  int32_t dim = 0;
  glm::ivec3 side{0};
  int64_t slot_count = 0;
  double cell_width = 0;

  bool operator==(const IndexKey&) const = default;
};

struct Indexes {
  std::map<std::string, std::pair<IndexKey, UserBlocks>> by_grid;
};

GridSource pool_of(Engine& engine, const UserGrid& grid) {
  std::vector<GridSource> pools;
  pools.reserve(grid.nodes.size());
  for (const std::string& name : grid.nodes)
    pools.push_back(source_of_pool(engine.view(name), name, grid.options));
  GridSource source = joined(pools);
  source.blocks.cell_width = static_cast<float>(grid.cell_width);
  return source;
}

struct LastSelection {
  std::string version;
  WorldPick selected;
  std::shared_ptr<const SelectionReport> report;
};

World users_world(Engine& engine, const std::string& name) {
  const UserGrid& grid = engine.workspace.get<GridState>().grids.at(name);
  const UserBlocks& blocks = blocks_of(engine, grid);
  GridSource source = pool_of(engine, grid);
  source.blocks = blocks.grid();
  World world = world_of(source, blocks.bounds());
  world.scene.cell_width = grid.cell_width;
  return world;
}

World simulated_world(Engine& engine) {
  const Moment& moment = moment_of(engine.workspace);
  const Bounds visited{moment.visited_min, moment.visited_max};
  return world_of(simulation_of(engine), visited.empty() ? Bounds{} : visited,
                  simulation_array_prefix);
}

}  // namespace

bool has_grid(const Workspace& workspace, const std::string& name) {
  if (name == solver_grid) return has_simulation(workspace);
  return workspace.get<GridState>().grids.find(name) != nullptr;
}

std::string current_grid(const Workspace& workspace) {
  for (const Pane& pane : workspace.panes) {
    if (has_grid(workspace, pane.subject)) return pane.subject;
  }
  if (has_grid(workspace, solver_grid)) return solver_grid;
  const std::vector<std::string> names = workspace.get<GridState>().grids.names();
  return names.empty() ? "" : names.back();
}

World world_of(Engine& engine, const std::string& name) {
  World world = name == solver_grid ? simulated_world(engine) : users_world(engine, name);
  world.version = fmt::format("{} at {}", name, engine.workspace.data_revision);
  return world;
}

std::shared_ptr<const SelectionReport> selection_in(Engine& engine, const std::string& name) {
  const World world = world_of(engine, name);
  const WorldPick selected = engine.workspace.get<GridState>().selected_in(name);
  LastSelection& last = engine.part<LastSelection>();
  if (last.version != world.version || last.selected != selected) {
    last = {world.version, selected,
            std::make_shared<SelectionReport>(inspect_selection(engine.device(), world, selected))};
  }
  return last.report;
}

std::string grid_made_of(const Workspace& workspace, const std::string& array) {
  const Array* found = workspace.arrays.find(array);
  if (found == nullptr) return "";
  if (workspace.allocation_of(*found).owner == simulation_name &&
      (array.starts_with(next_prefix) || array.starts_with(previous_prefix))) {
    return solver_grid;
  }
  for (const UserGrid& grid : workspace.get<GridState>().grids) {
    if (grid.uses(array)) return grid.name;
  }
  return "";
}

std::optional<glm::ivec3> block_holding(Engine& engine, const std::string& name,
                                        const Selection& element) {
  if (element.flat < 0) return std::nullopt;
  const World world = world_of(engine, name);
  const bool is_previous = world.other && element.array.starts_with(previous_prefix);
  const BlockGrid& grid = (is_previous ? *world.other : world.grid).blocks;
  const int64_t elements = engine.workspace.arrays.at(element.array).layout.count();
  // Each of these arrays has the same number of elements for each of its rows.
  const auto row_among = [&](int64_t rows) { return element.flat / (elements / rows); };
  if (world.other && element.array.ends_with(".hash")) {
    return block_in_hash_slot(engine.device(), grid, element.flat);
  }
  if (!world.other && engine.workspace.get<GridState>().grids.at(name).blocks == element.array) {
    return block_at(engine.device(), grid.keys + row_among(grid.count));
  }
  if (elements < grid.slot_count) return std::nullopt;
  return block_in_pool_slot(engine.device(), grid, row_among(grid.slot_count));
}

const UserBlocks& blocks_of(Engine& engine, const UserGrid& grid) {
  const Workspace& workspace = engine.workspace;
  const Array& array = workspace.arrays.at(grid.blocks);
  const Allocation& allocation = workspace.allocation_of(array);
  const BlockGrid shape = pool_of(engine, grid).blocks;
  const IndexKey key{.last_event = allocation.version_of(array.layout.span(), workspace.cursor),
                     .lent_revision = allocation.owner.empty() ? 0 : workspace.data_revision,
                     .array = array.name,
                     .type = array.type,
                     .layout = array.layout,
                     .dim = shape.dim,
                     .side = shape.side,
                     .slot_count = shape.slot_count,
                     .cell_width = grid.cell_width};
  auto& indexes = engine.part<Indexes>().by_grid;
  auto found = indexes.find(grid.name);
  if (found == indexes.end() || found->second.first != key) {
    UserBlocks blocks(engine.device(), engine.view(array), array.name, shape);
    found = indexes.insert_or_assign(grid.name, std::pair(key, std::move(blocks))).first;
  }
  return found->second.second;
}

void follow_user_grids(Engine& engine) {
  const Catalog<UserGrid> grids = engine.workspace.get<GridState>().grids;
  std::erase_if(engine.part<Indexes>().by_grid,
                [&](const auto& index) { return grids.find(index.first) == nullptr; });
  for (const UserGrid& grid : grids) {
    std::vector<Finding> findings;
    try {
      findings = blocks_of(engine, grid).findings();
    } catch (const Error& error) {
      // At this event its arrays may not be there yet; that must not stop a `seek`.
      if (error.kind() != ErrorKind::input) throw;
    }
    if (findings != grid.findings)
      engine.workspace.edit<GridState>().grids.edit(grid.name).findings = findings;
  }
}

}  // namespace gridscope
