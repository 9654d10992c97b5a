// The panels of the timeline, and of one byte's part in it.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

void add_byte_history_panel(Parts& parts);
void add_timeline_panel(Parts& parts);
void add_streams_panel(Parts& parts);
void add_lives_panel(Parts& parts);

}  // namespace gridscope
