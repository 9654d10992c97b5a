// The buttons and keys that play and step the simulation.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

// On the current line, in the middle of the window if there is room. Nothing without a simulation.
void draw_transport(Ui& ui);

}  // namespace gridscope
