#include "gpu/matter/scene.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

#include "gpu/core/error.hpp"
#include "gpu/matter/material_parameters.hpp"

namespace gridscope {
namespace {

// Names what is wrong as the owner and the option that sets it.
struct Checker {
  std::string owner;
  int dim = 3;

  void range(std::string_view name, double value, double least, double most,
             std::string_view unit = "") const {
    if (value >= least && value <= most) return;
    refuse("{}: {} is {}; give a value from {:g} to {:g}{}{}", owner, name, value, least, most,
           unit.empty() ? "" : " ", unit);
  }
  void vector(std::string_view name, glm::dvec3 value, std::string_view unit) const {
    for (int axis = 0; axis < 3; ++axis) range(name, value[axis], -1e9, 1e9, unit);
    if (dim == 2 && value.z != 0) refuse("{}: {} has z = {} in a 2D scene", owner, name, value.z);
  }
};

void validate(const Material& material) {
  const Checker check{fmt::format("material '{}'", material.name)};
  check.range("color", material.color, -1, 0xFFFFFF);
  for (const MaterialParameter& each : material_parameters) {
    check.range(each.name, material.*each.value, each.least, each.most, each.unit);
  }
}

void validate_heights(const Checker& check, const Collider& collider) {
  const HeightField* field = collider.height_field.get();
  if (field == nullptr || field->columns < 2 || field->rows < 1 ||
      std::ssize(field->heights) != int64_t{field->columns} * field->rows) {
    refuse("{}: a height field needs at least 2 heights in each of its rows", check.owner);
  }
  if (check.dim == 2 && field->rows != 1) {
    refuse("{}: a 2D height field has one row of heights, not {}", check.owner, field->rows);
  }
  for (const float height : field->heights) check.range("a height", height, -1e9, 1e9, "m");
  check.range("its extent in x", collider.size.x, 1e-9, 1e9, "m");
  if (field->rows > 1) check.range("its extent in z", collider.size.z, 1e-9, 1e9, "m");
}

void validate_mesh(const Checker& check, const TriangleMesh* mesh) {
  if (mesh == nullptr || mesh->triangles.empty()) refuse("{}: it has no triangles", check.owner);
  for (const glm::vec3 vertex : mesh->vertices) {
    for (int axis = 0; axis < 3; ++axis) check.range("a coordinate", vertex[axis], -1e9, 1e9, "m");
  }
  const auto last = static_cast<double>(mesh->vertices.size()) - 1;
  for (const glm::ivec3 triangle : mesh->triangles) {
    for (int i = 0; i < 3; ++i) check.range("a vertex index", triangle[i], 0, last);
  }
}

void validate(const Collider& collider, int dim) {
  const Checker check{fmt::format("collider '{}'", collider.name), dim};
  check.range("friction", collider.friction, 0, 1e6);
  check.vector("its position", collider.position, "m");
  check.vector("velocity", collider.velocity, "m/s");
  switch (collider.shape) {
    case ColliderShape::plane:
      check.vector("normal", collider.normal, "");
      check.range("the length of its normal", glm::length(collider.normal), 0.999, 1.001);
      break;
    case ColliderShape::box:
      for (int axis = 0; axis < dim; ++axis)
        check.range("a side", collider.size[axis], 1e-9, 1e9, "m");
      break;
    case ColliderShape::sphere:
      check.range("radius", collider.radius, 1e-9, 1e9, "m");
      break;
    case ColliderShape::height_field:
      validate_heights(check, collider);
      break;
    case ColliderShape::mesh:
      validate_mesh(check, collider.mesh.get());
      break;
  }
}

}  // namespace

void validate(const Scene& scene) {
  if (scene.dim != 2 && scene.dim != 3) refuse("dim is {}; a simulation has 2 or 3", scene.dim);
  const Checker check{"the simulation", scene.dim};
  check.range("cell", scene.cell_width, 1e-6, 1e6, "m");
  check.vector("gravity", scene.gravity, "m/s²");
  if (scene.dt != 0) check.range("dt", scene.dt, 1e-15, 1e6, "s");
  check.range("frame", scene.frame_seconds, 1e-15, 1e6, "s");
  check.range("memory-limit", static_cast<double>(scene.memory_limit_bytes), 0, 1e15, "bytes");
  if (std::ssize(scene.materials) > max_materials) {
    refuse("a simulation has at most {} materials; use one of them again", max_materials);
  }
  if (std::ssize(scene.colliders) > max_colliders) {
    refuse("a simulation has at most {} colliders; join some into one mesh", max_colliders);
  }
  for (const Material& material : scene.materials) validate(material);
  for (const Collider& collider : scene.colliders) validate(collider, scene.dim);
}

}  // namespace gridscope
