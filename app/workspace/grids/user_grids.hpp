// Grids that are made of the user's own arrays: a list of blocks, and pools of nodes.
#pragma once

#include "app/workspace/grids/grid_kind.hpp"
#include "app/workspace/grids/grid_state.hpp"
#include "gpu/world/user_blocks.hpp"

namespace gridscope {

GridKind user_grid_kind();

// Indexes the grid's blocks, unless they are as they were. Refuses arrays that make no grid.
const UserBlocks& blocks_of(Engine& engine, const UserGrid& grid);
// Brings the findings of users' grids up to date, and frees the indexes of those that are gone.
void follow_user_grids(Engine& engine);

}  // namespace gridscope
