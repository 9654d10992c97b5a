// The axes of the texture view, in the coordinates that a fetch takes.
#pragma once

#include "app/ui/ui.hpp"
#include "app/workspace/textures/texture_picture.hpp"

namespace gridscope {

// The room that they need to the left of the picture, and above it.
ImVec2 axis_margin(const TexturePlane& plane);
void draw_axes(const Area& picture, const PaintedTexture& painted);

}  // namespace gridscope
