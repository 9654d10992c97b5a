#include "app/workspace/grids/user_grids.hpp"

namespace gridscope {
namespace {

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

World users_world(Engine& engine, const std::string& name) {
  const UserGrid& grid = engine.workspace.get<GridState>().grids.at(name);
  const UserBlocks& blocks = blocks_of(engine, grid);
  GridSource source = pool_of(engine, grid);
  source.blocks = blocks.grid();
  World world = world_of(source, blocks.bounds());
  world.scene.cell_width = grid.cell_width;
  return world;
}

std::vector<std::string> user_grid_names(const Workspace& workspace) {
  return workspace.get<GridState>().grids.names();
}

std::string user_grid_of(const Workspace& workspace, const Array& array) {
  for (const UserGrid& grid : workspace.get<GridState>().grids) {
    if (grid.uses(array.name)) return grid.name;
  }
  return "";
}

}  // namespace

GridKind user_grid_kind() { return {user_grid_names, users_world, user_grid_of}; }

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
