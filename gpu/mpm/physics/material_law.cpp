#include "gpu/mpm/physics/material_law.hpp"

#include <numbers>

namespace gridscope {
namespace {

// Mohr-Coulomb itself in 2D; in 3D, the cone that meets it in triaxial compression.
double friction_slope(double degrees, int dim) {
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  return dim == 2 ? std::numbers::sqrt2 * sine : std::sqrt(2.0 / 3) * 6 * sine / (3 - sine);
}

}  // namespace

MaterialLaw law_of(const Material& material, int dim, double cell_width) {
  const bool fluid = material.model == MaterialModel::fluid;
  const double shear = material.young / (2 * (1 + material.poisson));
  const double mu = fluid ? material.viscosity : shear;
  const double lambda =
      fluid ? material.bulk : 2 * shear * material.poisson / (1 - 2 * material.poisson);
  // Viscosity carries momentum across a cell too, and bounds dt as a wave of this speed would.
  const double wave_speed =
      fluid ? std::sqrt(lambda / material.density) + 2 * mu / (material.density * cell_width)
            : std::sqrt((lambda + 2 * mu) / material.density);

  MaterialLaw law{.model = material.model};
  law.density = material.density;
  law.mu = mu;
  law.lambda = lambda;
  law.volume_per_mass = 1 / material.density;
  law.wave_speed = wave_speed;
  law.max_stress = fluid ? 0 : material.max_stress;
  law.friction_slope = friction_slope(material.friction_angle, dim);
  law.cohesion = material.cohesion;
  law.hardening = material.hardening;
  law.least_strain = std::log1p(-material.critical_compression);
  law.most_strain = std::log1p(material.critical_stretch);
  law.strength = material.model == MaterialModel::cam_clay ? material.yield_pressure
                                                           : material.tensile_strength;
  law.softening = material.softening;
  return law;
}

}  // namespace gridscope
