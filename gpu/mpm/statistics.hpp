// Sums over a simulation's particles.
#pragma once

#include <glm/vec3.hpp>

#include <cstdint>

namespace gridscope {

// Everything but the counts leaves out failed particles. In 2D, masses are per metre of depth.
struct ParticleStatistics {
  int64_t particles = 0;  // with the failed ones
  int64_t failed = 0;
  int64_t broken = 0;
  double mass = 0;
  glm::dvec3 center_of_mass{0};
  glm::dvec3 momentum{0};
  glm::dvec3 angular_momentum{0};  // about the origin, with the affine term
  double kinetic_energy = 0;
  double potential_energy = 0;  // in gravity, zero at the origin
  double elastic_energy = 0;
  double max_speed = 0;
  double max_wave_speed = 0;
  glm::dvec3 min{0};  // of positions
  glm::dvec3 max{0};

  double energy() const { return kinetic_energy + potential_energy + elastic_energy; }
};

}  // namespace gridscope
