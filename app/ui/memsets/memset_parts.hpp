// The views and panels of memsets, graphs and the timeline.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

// It goes above every other section of the inspector, since it is open only while it is in use.
void add_memset_editor(Parts& parts);

void add_memory_view(Parts& parts);
void add_graph_view(Parts& parts);
void add_graph_panel(Parts& parts);
void add_byte_history_panel(Parts& parts);
void add_coverage_panel(Parts& parts);
void add_timeline_panel(Parts& parts);

inline void add_memset_parts(Parts& parts) {
  add_memory_view(parts);
  add_graph_view(parts);
  add_graph_panel(parts);
  add_byte_history_panel(parts);
  add_coverage_panel(parts);
  add_timeline_panel(parts);
}

}  // namespace gridscope
