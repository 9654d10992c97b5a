// The elastic cube that falls on a floor: the solver's benchmark, and its check against others.
#pragma once

#include "gpu/mpm/body.hpp"

namespace gridscope {

inline Scene cube_scene() {
  constexpr double cell = 1.0 / 256;
  return {
      .cell_width = cell,
      .gravity = {0, -9.8, 0},
      .dt = 1e-4,
      .materials = {{.name = "jelly", .density = 1000, .young = 5000, .poisson = 0.4}},
      .colliders = {{.name = "floor", .boundary = Boundary::slip, .position = {0, 7.5 * cell, 0}}}};
}

// 8 particles a cell.
inline Lattice cube_lattice(int cells_a_side) {
  const double cell = cube_scene().cell_width;
  const double side = cells_a_side * cell;
  const glm::dvec3 min(0.5 - side / 2, 18 * cell, 0.5 - side / 2);
  return {.min = min, .max = min + side, .spacing = cell / 2};
}

inline Body cube_body(int cells_a_side) {
  const Lattice lattice = cube_lattice(cells_a_side);
  return {.particle_volume = lattice.point_volume(),
          .positions = lattice.points(),
          .velocity = {0, -1, 0}};
}

}  // namespace gridscope
