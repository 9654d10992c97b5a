// Where a view looks: over a plane of cells, or in orbit around a point.
#pragma once

#include <array>

#include "gpu/core/host_device.hpp"

namespace gridscope {

// Cell (i, j) covers [i, i + 1) × [j, j + 1); y runs down. Doubles, since there may be 2^40 cells.
struct FlatCamera {
  bool fitted = true;  // show everything, and ignore the rest
  double center_x = 0;
  double center_y = 0;
  double zoom = 0;        // pixels per cell, across; 0 for as many as fit
  bool centered = false;  // on the middle of the data, whatever the centre above says

  bool operator==(const FlatCamera&) const = default;
};

// The y axis points up.
struct OrbitCamera {
  bool fitted = true;  // the view chooses target and distance; the angles still count
  std::array<double, 3> target{};
  double distance = 1;
  double yaw_degrees = 32;
  double pitch_degrees = 20;

  bool operator==(const OrbitCamera&) const = default;
};

// The mapping between a picture's pixels and cells. Plain data, so kernels take it by value.
struct Viewport {
  double left = 0;  // the cell coordinates of the picture's top left corner
  double top = 0;
  double cell_width = 1;  // pixels
  double cell_height = 1;

  // `cell_aspect` is a cell's height over its width.
  static Viewport of(const FlatCamera& camera, double columns, double rows, int width, int height,
                     double cell_aspect = 1);

  // The centre of pixel i is i + 0.5.
  GS_HD double cell_x(double pixel_x) const { return left + pixel_x / cell_width; }
  GS_HD double cell_y(double pixel_y) const { return top + pixel_y / cell_height; }
  GS_HD double pixel_x(double cell_x) const { return (cell_x - left) * cell_width; }
  GS_HD double pixel_y(double cell_y) const { return (cell_y - top) * cell_height; }
};

}  // namespace gridscope
