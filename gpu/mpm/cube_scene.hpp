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

// Heights in metres after cube_oracle_substeps, from a dense-grid solver in NVIDIA Warp.
struct CubeOracle {
  int cells_a_side;
  double centre;  // of mass
  double lowest;
  double highest;
};
inline constexpr int cube_oracle_substeps = 1100;
inline constexpr double cube_oracle_tolerance = 5e-5;
inline constexpr std::array cube_oracles{CubeOracle{12, 0.078494, 0.05777, 0.10344},
                                         CubeOracle{50, 0.065926, 0.02727, 0.13233},
                                         CubeOracle{100, 0.131207, 0.02741, 0.29062}};

}  // namespace gridscope
