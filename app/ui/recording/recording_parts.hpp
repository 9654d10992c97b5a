// The panels for recordings.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

void add_call_panel(Parts& parts);
void add_search_panel(Parts& parts);
void add_source_panel(Parts& parts);
void add_cause_panels(Parts& parts);

}  // namespace gridscope
