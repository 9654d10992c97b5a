// A material as kernels read it: the constants of its stress and of its yield surface.
#pragma once

#include "gpu/matter/scene.hpp"
#include "gpu/mpm/physics/algebra.hpp"

namespace gridscope {

struct alignas(16) MaterialLaw {
  MaterialModel model;
  float density;  // kg/m³
  float mu;       // Lamé's constants, Pa; for a fluid, the viscosity and the bulk modulus
  float lambda;
  float volume_per_mass;  // 1 / density
  float wave_speed;       // m/s, before any hardening
  float max_stress;       // Pa; 0 for never
  float friction_slope;   // the norm of the deviatoric stress over the pressure, at yield
  float cohesion;
  float hardening;
  float least_strain;  // snow: the logarithms of its critical stretches
  float most_strain;
  float strength;  // Pa: Cam-Clay's yield pressure, or Rankine's tensile strength
  float softening;

  GS_HD float bulk_modulus(int dim) const { return lambda + 2 * mu / static_cast<float>(dim); }
  // Whether a deformation can leave a trace in anything but F.
  GS_HD bool can_yield() const {
    return max_stress > 0 ||
           (model != MaterialModel::corotated && model != MaterialModel::neo_hookean);
  }
};

MaterialLaw law_of(const Material& material, int dim, double cell_width);

}  // namespace gridscope
