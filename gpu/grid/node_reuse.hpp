// What reset_grid and copy_grid_projection_data do to one node, on either back end.
#pragma once

#include "gpu/grid/grid_view.hpp"

namespace gridscope {

GS_HD inline void reset_node(const GridView& grid, int64_t slot) {
  copy_whole(grid.motion[slot], {});
  copy_whole(grid.projection[slot], {});
}

// A stale projection is left behind, so that the colliders are asked again.
GS_HD inline void copy_node_projection(const GridPair& grids, int64_t previous_slot,
                                       int64_t next_slot, bool stale) {
  NodeProjection projection{};
  if (!stale) copy_whole(projection, grids.previous.projection[previous_slot]);
  projection.prev_mass = grids.previous.motion[previous_slot].mass;
  copy_whole(grids.next.projection[next_slot], projection);
}

}  // namespace gridscope
