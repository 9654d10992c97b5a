// Where to start: a file, a lesson or a scene.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

void draw_welcome(Ui& ui);

}  // namespace gridscope
