// Finds a grid by name, of whatever kind, as it is on the device now.
#pragma once

#include "app/workspace/grids/grid_inspection.hpp"
#include "app/workspace/grids/grid_kind.hpp"
#include "app/workspace/grids/grid_state.hpp"

namespace gridscope {

bool has_grid(const Workspace& workspace, const std::string& name);
// The one in a pane, or else the simulation's, or else the latest; empty if there is none.
std::string current_grid(const Workspace& workspace);

// It holds until the next command. Refuses a name that is no grid's.
World world_of(Engine& engine, const std::string& name);
std::optional<GridProgress> progress_of_grid(const Workspace& workspace, const std::string& name);
// Read from the device again only when the data or the selection has changed.
std::shared_ptr<const SelectionReport> selection_in(Engine& engine, const std::string& name);

// The first grid that has this array as its list of blocks, its table or a pool; empty if none.
std::string grid_made_of(const Workspace& workspace, const std::string& array);
// The active block that an element of such an array belongs to.
std::optional<glm::ivec3> block_holding(Engine& engine, const std::string& name,
                                        const Selection& element);

}  // namespace gridscope
