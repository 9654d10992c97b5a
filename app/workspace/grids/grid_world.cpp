#include "app/workspace/grids/grid_world.hpp"

namespace gridscope {
namespace {

struct LastSelection {
  std::string version;
  WorldPick selected;
  std::shared_ptr<const SelectionReport> report;
};

// Null if no grid has the name.
const GridKind* kind_of_grid(const Workspace& workspace, const std::string& name) {
  for (const GridKind& kind : grid_kinds()) {
    if (std::ranges::count(kind.names(workspace), name) != 0) return &kind;
  }
  return nullptr;
}

}  // namespace

bool has_grid(const Workspace& workspace, const std::string& name) {
  return kind_of_grid(workspace, name) != nullptr;
}

std::string current_grid(const Workspace& workspace) {
  for (const Pane& pane : workspace.panes) {
    if (has_grid(workspace, pane.subject)) return pane.subject;
  }
  for (const GridKind& kind : grid_kinds()) {
    if (const auto names = kind.names(workspace); !names.empty()) return names.back();
  }
  return "";
}

World world_of(Engine& engine, const std::string& name) {
  // The first kind and the last each know how to refuse a name that should have been theirs.
  const GridKind* kind = kind_of_grid(engine.workspace, name);
  if (kind == nullptr) kind = name == solver_grid ? &grid_kinds().front() : &grid_kinds().back();
  World world = kind->world(engine, name);
  world.version = fmt::format("{} at {}", name, engine.workspace.data_revision);
  return world;
}

std::optional<GridProgress> progress_of_grid(const Workspace& workspace, const std::string& name) {
  const GridKind* kind = kind_of_grid(workspace, name);
  if (kind == nullptr || kind->progress == nullptr) return std::nullopt;
  return kind->progress(workspace);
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
  for (const GridKind& kind : grid_kinds()) {
    if (std::string name = kind.made_of(workspace, *found); !name.empty()) return name;
  }
  return "";
}

std::optional<glm::ivec3> block_holding(Engine& engine, const std::string& name,
                                        const Selection& element) {
  if (element.flat < 0) return std::nullopt;
  const World world = world_of(engine, name);
  const bool is_previous = world.other && element.array.starts_with(previous_grid_prefix);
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

}  // namespace gridscope
