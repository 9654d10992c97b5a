#include "app/workspace/grids/user_grids.hpp"

#include "app/workspace/arrays/array_steps.hpp"
#include "app/workspace/grids/grid_index.hpp"
#include "app/workspace/grids/grid_steps.hpp"
#include "app/workspace/recording/time_travel.hpp"

namespace gridscope {
namespace {

// Everything that the bytes of an array depend on.
struct ArrayVersion {
  EventRef last_event;         // to touch them
  uint64_t lent_revision = 0;  // lent memory changes without events of its own
  Type type;
  Layout layout;

  bool operator==(const ArrayVersion&) const = default;
};

// Everything that an index depends on.
struct IndexKey {
  GridParts parts;
  std::vector<ArrayVersion> arrays;
  glm::ivec3 side{0};
  int64_t slot_count = 0;

  bool operator==(const IndexKey&) const = default;
};

// The grid as it was after an event, over copies of its arrays.
struct PastGrid {
  EventRef event;
  GridParts parts;
  std::vector<Type> types;  // of the arrays now, which `reinterpret` may change
  std::map<std::string, HeldView> copies;
  std::unique_ptr<GridIndex> index;  // null if it was no grid then
};

struct Indexed {
  IndexKey key;
  std::unique_ptr<GridIndex> index;
  PastGrid past;
};

struct Indexes {
  std::map<std::string, Indexed> by_grid;
};

ArrayViews views_now(Engine& engine) {
  return [&engine](const std::string& name) { return engine.view(name); };
}

const GridIndex& index_of(Engine& engine, const std::string& name, const GridParts& parts) {
  const Workspace& workspace = engine.workspace;
  const BlockGrid shape = shape_of_pool(parts, [&](const std::string& pool) {
    return engine.unloaded_view(workspace.arrays.at(pool));
  });
  IndexKey key{.parts = parts, .side = shape.side, .slot_count = shape.slot_count};
  for (const std::string& part : parts.arrays(false)) {
    const Array& array = workspace.arrays.at(part);
    const Allocation& allocation = workspace.allocation_of(array);
    key.arrays.push_back({allocation.version_of(array.layout.span(), workspace.cursor),
                          allocation.owner.empty() ? 0 : workspace.data_revision, array.type,
                          array.layout});
  }
  Indexed& indexed = engine.part<Indexes>().by_grid[name];
  if (!indexed.index || indexed.key != key) {
    indexed.index = nullptr;
    indexed.index = std::make_unique<GridIndex>(engine.device(), parts, views_now(engine));
    indexed.key = std::move(key);
  }
  return *indexed.index;
}

// It moves memory to another event and back, so it comes before any view of the present.
std::optional<GridSource> past_of(Engine& engine, const UserGrid& grid) {
  const EventId event = previous_step(engine.workspace, grid);
  if (event == 0) return std::nullopt;
  PastGrid wanted{engine.workspace.event(event), grid.parts_at(event)};
  for (const std::string& name : wanted.parts.arrays())
    wanted.types.push_back(engine.workspace.arrays.at(name).type);
  PastGrid& past = engine.part<Indexes>().by_grid[grid.name].past;
  const ArrayViews views = [&past](const std::string& name) { return past.copies.at(name).view; };
  if (past.event != wanted.event || past.parts != wanted.parts || past.types != wanted.types) {
    past = std::move(wanted);
    try {
      for (const std::string& name : past.parts.arrays())
        past.copies[name] = copy_at(engine, Array(engine.workspace.arrays.at(name)), event);
      past.index = std::make_unique<GridIndex>(engine.device(), past.parts, views);
    } catch (const Error& error) {
      past.copies.clear();
      if (error.kind() == ErrorKind::input) return std::nullopt;
      past = {};
      throw;
    }
  }
  return past.index ? std::optional(past.index->source(past.parts, views)) : std::nullopt;
}

bool are_alike(const GridSource& one, const GridSource& other) {
  return one.blocks.side == other.blocks.side &&
         std::ranges::equal(one.fields, other.fields, [](const GridField& a, const GridField& b) {
           return a.name == b.name && a.values.bytes.lanes == b.values.bytes.lanes;
         });
}

World users_world(Engine& engine, const std::string& name) {
  const UserGrid grid = engine.workspace.get<GridState>().grids.at(name);
  const bool has_past = has_steps(engine.workspace, grid);
  const std::optional<GridSource> past = has_past ? past_of(engine, grid) : std::nullopt;
  const GridParts parts = grid.parts_at(engine.workspace.cursor);
  const GridIndex& index = index_of(engine, name, parts);
  World world = world_of(index.source(parts, views_now(engine)), index.bounds());
  world.scene.cell_width = world.grid.tree ? world.grid.tree->voxel_size[0] : parts.cell_width;
  if (past && are_alike(*past, world.grid)) {
    world.other = past;
  } else if (has_past && previous_step(engine.workspace, grid) == 0) {
    // Before its first step it had no blocks.
    const BlockGrid& now = world.grid.blocks;
    world.other = {.blocks = {.dim = now.dim,
                              .side = now.side,
                              .cell_width = now.cell_width,
                              .lists_voxels = now.lists_voxels},
                   .fields = world.grid.fields};
  }
  return world;
}

std::vector<std::string> user_grid_names(const Workspace& workspace) {
  return workspace.get<GridState>().grids.names();
}

std::string user_grid_of(const Workspace& workspace, const Array& array) {
  for (const UserGrid& grid : workspace.get<GridState>().grids) {
    if (std::ranges::count(grid.parts_at(workspace.cursor).arrays(), array.name) != 0)
      return grid.name;
  }
  return "";
}

// Between the moments at which a program shows a grid, its arrays may be half rebuilt or gone.
bool is_meant_to_be_whole(const Workspace& workspace, const UserGrid& grid) {
  if (grid.steps.empty()) return workspace.cursor >= first_step(workspace, grid);
  const int64_t taken = grid.steps_until(workspace.cursor);
  return taken != 0 &&
         std::ranges::all_of(
             grid.parts_at(workspace.cursor).arrays(false), [&](const std::string& name) {
               const Array& array = workspace.arrays.at(name);
               return workspace.is_alive(array, workspace.cursor) &&
                      uncaptured_pieces(workspace, array, workspace.cursor).empty() &&
                      (grid.parts.makeup == GridMakeup::nanovdb ||
                       last_change(workspace, array, workspace.cursor) <=
                           grid.steps[taken - 1].event);
             });
}

}  // namespace

GridKind user_grid_kind() { return {user_grid_names, users_world, user_grid_of}; }

GridSource add_user_grid(Engine& engine, UserGrid grid) {
  const GridIndex& index = index_of(engine, grid.name, grid.parts);
  GridSource source = index.source(grid.parts, views_now(engine));
  grid.findings = index.findings();
  GridState& state = engine.workspace.edit<GridState>();
  state.displays[grid.name] = grid.first_display(source.fields.front().name);
  state.grids.put(std::move(grid));
  return source;
}

void follow_user_grids(Engine& engine) {
  const Catalog<UserGrid> grids = engine.workspace.get<GridState>().grids;
  std::erase_if(engine.part<Indexes>().by_grid,
                [&](const auto& index) { return grids.find(index.first) == nullptr; });
  for (const UserGrid& grid : grids) {
    std::vector<Finding> findings;
    try {
      if (is_meant_to_be_whole(engine.workspace, grid))
        findings = index_of(engine, grid.name, grid.parts_at(engine.workspace.cursor)).findings();
    } catch (const Error& error) {
      // What its arrays hold at this event must not stop a `seek`, nor pass as a sound grid.
      if (error.kind() != ErrorKind::input) throw;
      findings = {{.kind = "not-a-grid",
                   .message = fmt::format("the grid '{}' cannot be read at this event: {}",
                                          grid.name, error.what())}};
    }
    if (findings != grid.findings)
      engine.workspace.edit<GridState>().grids.edit(grid.name).findings = findings;
  }
}

}  // namespace gridscope
