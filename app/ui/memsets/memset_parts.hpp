// The views and panels of memsets and graphs.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

// It goes above every other section of the inspector, since it is open only while it is in use.
void add_memset_editor(Parts& parts);

void add_memory_view(Parts& parts);
void add_graph_view(Parts& parts);
void add_graph_panel(Parts& parts);
void add_coverage_panel(Parts& parts);

}  // namespace gridscope
