// The views and panels of sparse grids.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

void add_grid_views(Parts& parts);
void add_particle_panel(Parts& parts);
void add_block_panel(Parts& parts);
void add_nodes_panel(Parts& parts);
void add_node_table_panel(Parts& parts);
void add_grid_summary_panel(Parts& parts);
void add_volume_panels(Parts& parts);
void add_grid_display_panel(Parts& parts);
void add_element_block_panel(Parts& parts);
void add_new_grid_panel(Parts& parts);

inline void add_grid_parts(Parts& parts) {
  add_grid_views(parts);
  add_particle_panel(parts);
  add_block_panel(parts);
  add_nodes_panel(parts);
  add_grid_summary_panel(parts);
  add_volume_panels(parts);
  add_grid_display_panel(parts);
  add_new_grid_panel(parts);
}

}  // namespace gridscope
