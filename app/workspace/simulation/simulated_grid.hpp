// The simulation's grid and particles, as one of the grids that the inspector shows.
#pragma once

#include "app/workspace/grids/grid_kind.hpp"

namespace gridscope {

GridKind simulated_grid_kind();

}  // namespace gridscope
