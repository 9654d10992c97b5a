#include "app/workspace/grids/user_grids.hpp"
#include "app/workspace/simulation/simulated_grid.hpp"

namespace gridscope {

std::span<const GridKind> grid_kinds() {
  static const std::array all{simulated_grid_kind(), user_grid_kind()};
  return all;
}

}  // namespace gridscope
