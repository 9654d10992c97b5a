// Everything that a grid's view can show: the grid, and for a simulation its particles and scene.
#pragma once

#include <optional>

#include "gpu/mpm/particles.hpp"
#include "gpu/mpm/scene.hpp"
#include "gpu/world/grid_source.hpp"

namespace gridscope {

// It points into device memory and owns none.
struct World {
  GridSource grid;
  std::optional<GridSource> other;  // the simulation's other grid
  bool is_previous = false;         // whether `other` came after `grid`
  ParticleView particles;           // none with the previous grid, whose headers are not theirs
  Scene scene;                      // without materials or colliders for a user's grid
  double time = 0;
  double max_speed = 0;
  glm::vec3 focus{0};   // the middle of what is there now
  Bounds stage;         // what a fitted camera frames; never empty
  Bounds room;          // how far walls are drawn; it holds the stage
  std::string version;  // worlds with the same one hold the same data, unless it is empty

  int dim() const { return grid.blocks.dim; }
  // With the grids swapped.
  World previous() const;
};

class Simulation;

// The stage has room for the particles, for `visited`, where they have been, and for the colliders
// near them. The pools are named after the simulation's tables, behind `prefix`.
World world_of(const Simulation& simulation, Bounds visited = {}, const std::string& prefix = "");
// Of a grid alone, whose blocks lie within `bounds`.
World world_of(const GridSource& grid, const Bounds& bounds);

}  // namespace gridscope
