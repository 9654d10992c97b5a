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
  const UserGrid* users = engine.workspace.get<GridState>().grids.find(name);
  const GridParts parts = users != nullptr ? users->parts_at(engine.workspace.cursor) : GridParts{};
  const bool is_previous =
      users == nullptr && world.other && element.array.starts_with(previous_grid_prefix);
  const GridSource& source = is_previous ? *world.other : world.grid;
  const BlockGrid& grid = source.blocks;
  const Layout& layout = engine.workspace.arrays.at(element.array).layout;
  // Each of these arrays has the same number of elements for each of its rows.
  const auto row_among = [&](int64_t rows) { return element.flat / (layout.count() / rows); };
  if (grid.tree.exists())
    return leaf_holding(engine.device(), grid, element.offset_bytes - layout.offset_bytes);
  if (users == nullptr ? element.array.ends_with(".hash")
                       : element.array == parts.hash || element.array == parts.hash_slots)
    return block_in_hash_slot(engine.device(), source, row_among(layout.extents[0]));
  if (parts.blocks == element.array) {
    return grid.lists_voxels
               ? block_in_pool_slot(engine.device(), grid, row_among(layout.extents[0]))
               : block_at(engine.device(), grid.keys + row_among(grid.count));
  }
  if (layout.count() < grid.slot_count) return std::nullopt;
  return block_in_pool_slot(engine.device(), grid, row_among(grid.slot_count));
}

}  // namespace gridscope
