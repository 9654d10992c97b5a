// The controls in the top bar that move through a recording: Back, Forward and Play.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

void draw_capture_transport(Ui& ui);

}  // namespace gridscope
