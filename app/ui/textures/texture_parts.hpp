// The texture view and its panels.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

void add_texture_view(Parts& parts);
void add_probe_panel(Parts& parts);
void add_sampler_panel(Parts& parts);
void add_bind_panel(Parts& parts);
void add_texture_panel(Parts& parts);

inline void add_texture_parts(Parts& parts) {
  add_texture_view(parts);
  add_probe_panel(parts);
  add_sampler_panel(parts);
  add_bind_panel(parts);
  add_texture_panel(parts);
}

}  // namespace gridscope
