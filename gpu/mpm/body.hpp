// Particles to add to a simulation, and the shapes that they can fill.
#pragma once

#include <functional>

#include "gpu/matter/scene.hpp"

namespace gridscope {

inline constexpr int64_t max_particles = 1'000'000'000;

// All alike but for their positions.
struct Body {
  int material = 0;
  double particle_volume = 0;
  std::vector<glm::vec3> positions;
  glm::dvec3 velocity{0};
  glm::dvec3 spin{0};                 // rad/s about the body's centre
  std::vector<glm::vec3> velocities;  // added to those, one for each position; may be empty
};

// The points in a box that are `spacing` apart, from half a spacing inside `min`. In 2D, z = min.z.
struct Lattice {
  int dim = 3;
  glm::dvec3 min{0};
  glm::dvec3 max{0};
  double spacing = 1;

  // As reals, since a mistyped box can pass any integer.
  glm::dvec3 counts() const;
  double point_count() const;
  double point_volume() const;
  glm::dvec3 point(glm::ivec3 index) const;
  // For a lattice of at most max_particles points. x is fastest.
  std::vector<glm::vec3> points() const;
  std::vector<glm::vec3> points_where(const std::function<bool(glm::ivec3)>& keep) const;
};

}  // namespace gridscope
