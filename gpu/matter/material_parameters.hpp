// The numbers that describe a material, in one table for checks, commands, captures and panels.
#pragma once

#include "gpu/matter/scene.hpp"

namespace gridscope {

struct MaterialParameter {
  const char* name;  // as its flag spells it
  double Material::* value;
  double least;
  double most;
  const char* unit;
  unsigned models;  // a bit for each MaterialModel that reads it

  bool applies_to(MaterialModel model) const {
    return (models >> static_cast<int>(model) & 1) != 0;
  }
};

// The ranges are wide enough for any real scene, and products of a few stay finite floats.
inline constexpr std::array material_parameters = [] {
  using enum MaterialModel;
  const auto of = [](auto... models) { return ((1U << static_cast<int>(models)) | ...); };
  const unsigned solids = ~of(fluid);
  return std::to_array<MaterialParameter>({
      {"density", &Material::density, 1e-6, 1e9, "kg/m³", ~0U},
      {"young", &Material::young, 1e-6, 1e15, "Pa", solids},
      {"poisson", &Material::poisson, -0.9, 0.499, "", solids},
      {"max-stress", &Material::max_stress, 0, 1e15, "Pa", solids},
      {"bulk", &Material::bulk, 1e-6, 1e15, "Pa", of(fluid)},
      {"viscosity", &Material::viscosity, 0, 1e9, "Pa s", of(fluid)},
      {"friction-angle", &Material::friction_angle, 0, 89, "degrees", of(sand, cam_clay)},
      {"cohesion", &Material::cohesion, 0, 10, "", of(sand, cam_clay)},
      {"critical-compression", &Material::critical_compression, 0, 0.9, "", of(snow)},
      {"critical-stretch", &Material::critical_stretch, 0, 10, "", of(snow)},
      {"hardening", &Material::hardening, 0, 1000, "", of(snow, cam_clay)},
      {"yield-pressure", &Material::yield_pressure, 1e-6, 1e15, "Pa", of(cam_clay)},
      {"tensile-strength", &Material::tensile_strength, 0, 1e15, "Pa", of(rankine)},
      {"softening", &Material::softening, 0, 1e9, "", of(rankine)},
  });
}();

}  // namespace gridscope
