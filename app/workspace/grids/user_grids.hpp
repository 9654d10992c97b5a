// Grids that are made of the user's own arrays: lists of blocks or voxels with their nodes, or a
// NanoVDB buffer.
#pragma once

#include "app/workspace/grids/grid_kind.hpp"
#include "app/workspace/grids/grid_state.hpp"

namespace gridscope {

GridKind user_grid_kind();

// Adds the grid, and indexes it. Refuses arrays that make none.
GridSource add_user_grid(Engine& engine, UserGrid grid);
// Brings the findings of users' grids up to date, and frees the indexes of those that are gone.
void follow_user_grids(Engine& engine);

}  // namespace gridscope
