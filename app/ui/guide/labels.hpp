// The user's labels and arrows, over the views.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

void draw_labels(Ui& ui, const Area& views);

}  // namespace gridscope
