// The views and panels of arrays.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

void add_array_parts(Parts& parts);

void add_array_view(Parts& parts);
void add_plot_view(Parts& parts);
void add_values_panel(Parts& parts);
void add_axes_panel(Parts& parts);
void add_format_panel(Parts& parts);
void add_hex_panel(Parts& parts);
void add_layout_panel(Parts& parts);
void add_compare_panel(Parts& parts);
void add_raw_dialog(Parts& parts);

}  // namespace gridscope
