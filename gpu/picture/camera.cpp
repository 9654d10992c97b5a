#include "gpu/picture/camera.hpp"

#include <algorithm>

namespace gridscope {

Viewport Viewport::of(const FlatCamera& camera, double columns, double rows, int width, int height,
                      double cell_aspect) {
  FlatCamera used = camera;
  if (camera.fitted || camera.centered) {
    used.center_x = columns / 2;
    used.center_y = rows / 2;
  }
  if (camera.fitted || camera.zoom == 0) {
    constexpr double filled = 0.88;  // leaves room for rulers and the legend
    const double largest_cell = std::min(width, height) / 4.0;
    used.zoom = std::min({filled * width / std::max(columns, 1.0),
                          filled * height / (std::max(rows, 1.0) * cell_aspect), largest_cell});
  }
  const double cell_height = used.zoom * cell_aspect;
  return {.left = used.center_x - width / (2 * used.zoom),
          .top = used.center_y - height / (2 * cell_height),
          .cell_width = used.zoom,
          .cell_height = cell_height};
}

}  // namespace gridscope
