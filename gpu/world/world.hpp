// Everything that a grid's view can show: the grid, and for a simulation its particles and scene.
#pragma once

#include <optional>

#include "gpu/matter/particles.hpp"
#include "gpu/matter/scene.hpp"
#include "gpu/world/grid_source.hpp"
#include "gpu/world/points.hpp"

namespace gridscope {

// It points into device memory and owns none.
struct World {
  GridSource grid;
  std::optional<GridSource> other;  // its state a step earlier, if it has one
  bool is_previous = false;         // whether `other` came after `grid`
  ParticleView particles;           // none with the previous grid, whose headers are not theirs
  Scene scene;                      // without materials or colliders for a user's grid
  PointCloud points;                // of an array, whose grid then has no blocks and no fields
  Extremes point_colors;
  int64_t points_left_out = 0;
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

// Gives the stage room for `visited`, where particles have been, and for the colliders near them.
void set_stage(World& world, Bounds visited);

// Of a grid alone, whose blocks lie within `bounds`.
World world_of(const GridSource& grid, const Bounds& bounds);

}  // namespace gridscope
