// Return mappings. Each takes principal logarithmic strains back to its yield surface, and
// updates the one number that its material remembers.
#pragma once

#include "gpu/mpm/physics/material_law.hpp"

namespace gridscope {

// Drucker-Prager. `loosening` is the volume gained while grains were apart, as a logarithm: they
// give it back before they bear load again, or a flowing heap would swell.
template <int Dim>
GS_HD Vec<Dim> yield_sand(const MaterialLaw& law, Vec<Dim> strain, float& loosening) {
  constexpr float most_loosening = 0.4F;
  const Vec<Dim> shear = strain - sum(strain) / Dim;
  const float swelling = sum(strain) + loosening;
  loosening = clamped(swelling - law.cohesion, 0, most_loosening);
  if (swelling >= law.cohesion) return Vec<Dim>(law.cohesion / Dim);

  const float pressure = law.bulk_modulus(Dim) * (law.cohesion - swelling);
  const float most_shear = quick_divide(law.friction_slope * pressure, 2 * law.mu);
  const float kept = lesser(1, most_shear * quick_inverse_root(glm::dot(shear, shear) + 1e-30F));
  return shear * kept + swelling / Dim;
}

// `swelling` is the logarithm of the plastic change of volume.
template <int Dim>
GS_HD Vec<Dim> yield_snow(const MaterialLaw& law, Vec<Dim> strain, float& swelling) {
  Vec<Dim> elastic;
  GS_UNROLL
  for (int i = 0; i < Dim; ++i) elastic[i] = clamped(strain[i], law.least_strain, law.most_strain);
  swelling = clamped(swelling + sum(strain - elastic), -1, 2);
  return elastic;
}

// Packed snow is stiffer. The limit keeps its wave speed within three times that at rest.
GS_HD inline float snow_stiffening(const MaterialLaw& law, float swelling) {
  return clamped(expf(law.hardening * (1 - expf(swelling))), 0.05F, 9);
}

// Modified Cam-Clay: an ellipse in pressure and shear, which grows with `compaction`. The return
// is toward its centre, so that clay compacts under high pressure and dilates under low.
template <int Dim>
GS_HD Vec<Dim> yield_cam_clay(const MaterialLaw& law, Vec<Dim> strain, float& compaction) {
  const float yield_pressure = law.strength * expf(clamped(law.hardening * compaction, -10, 10));
  const float half_width = 0.5F * yield_pressure * (1 + law.cohesion);
  const float centre = yield_pressure - half_width;
  const float bulk = law.bulk_modulus(Dim);
  const float pressure = -bulk * sum(strain);
  const Vec<Dim> shear = strain - sum(strain) / Dim;
  const float along = (pressure - centre) / half_width;
  const float across = 2 * law.mu * glm::length(shear) / (law.friction_slope * half_width + 1e-20F);
  const float radius_squared = along * along + across * across;
  if (radius_squared <= 1) return strain;

  const float kept = quick_inverse_root(radius_squared);
  const float borne = centre + kept * (pressure - centre);
  compaction = clamped(compaction + (pressure - borne) / bulk, -1, 1);
  return shear * kept - borne / (bulk * Dim);
}

// Rankine: no principal stress passes the tensile strength, which falls as cracks open.
template <int Dim>
GS_HD Vec<Dim> yield_rankine(const MaterialLaw& law, Vec<Dim> strain, float& opening) {
  const float strength = law.strength * greater(0, 1 - law.softening * opening);
  // All strains that yield end at one cap. Each round finds which do, and the cap that follows.
  float cap = strength / (Dim * law.lambda + 2 * law.mu);
  GS_UNROLL
  for (int round = 0; round < Dim; ++round) {
    float stiffness = 2 * law.mu;
    float rest = 0;
    GS_UNROLL
    for (int i = 0; i < Dim; ++i) {
      stiffness += strain[i] > cap ? law.lambda : 0;
      rest += strain[i] > cap ? 0 : strain[i];
    }
    cap = quick_divide(strength - law.lambda * rest, stiffness);
  }
  Vec<Dim> elastic;
  GS_UNROLL
  for (int i = 0; i < Dim; ++i) elastic[i] = lesser(strain[i], cap);
  opening += sum(strain - elastic);
  return elastic;
}

}  // namespace gridscope
