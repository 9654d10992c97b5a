// Small pictures made of lines, so that they are sharp at any scale.
#pragma once

#include "app/ui/theme.hpp"

namespace gridscope {

enum class Icon {
  play,
  pause,
  step,
  step_back,
  to_start,
  to_end,
  left,
  right,
  up,
  down,
  close,
  plus,
  minus,
  check,
  fit,
  split,
  link,
  copy,
  folder,
  file,
  cells,  // an array
  probe,  // a texture
  graph,
  cube,  // a grid
  alert,
};

void draw_icon(Icon icon, ImVec2 center, Rgba color, float side = px(14));

}  // namespace gridscope
