// What a simulation is set to, apart from its particles: plain host data in SI units.
#pragma once

#include <glm/vec3.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace gridscope {

inline constexpr int max_materials = 256;
inline constexpr int max_colliders = 256;

enum class MaterialModel { corotated, neo_hookean, fluid, sand, snow, cam_clay, rankine };
constexpr auto names_of(MaterialModel) {
  return std::array{"corotated", "neo-hookean", "fluid", "sand", "snow", "cam-clay", "rankine"};
}

struct Material {
  std::string name;
  MaterialModel model = MaterialModel::corotated;
  int32_t color = -1;     // 0xRRGGBB; -1 leaves it to the view
  double density = 1000;  // kg/m³
  // Solids
  double young = 1e5;  // Pa
  double poisson = 0.3;
  double max_stress = 0;  // Pa: a particle breaks past this principal stress; 0 for never
  // Fluid
  double bulk = 1e5;        // Pa
  double viscosity = 1e-3;  // Pa s
  // Sand and Cam-Clay
  double friction_angle = 35;  // degrees
  double cohesion = 0;         // sand: the strain it bears; Cam-Clay: tensile over yield pressure
  // Snow
  double critical_compression = 0.025;
  double critical_stretch = 0.0075;
  double hardening = 10;  // Cam-Clay too
  // Cam-Clay
  double yield_pressure = 2e3;  // Pa, at rest
  // Rankine
  double tensile_strength = 1e3;  // Pa
  double softening = 0;           // the share of the strength lost per unit of plastic strain

  bool operator==(const Material&) const = default;
};

enum class ColliderShape { plane, box, sphere, height_field, mesh };
constexpr auto names_of(ColliderShape) {
  return std::array{"plane", "box", "sphere", "height-field", "mesh"};
}

enum class Boundary { stick, slip, friction };
constexpr auto names_of(Boundary) { return std::array{"stick", "slip", "friction"}; }

// Triangles wind anticlockwise seen from outside.
struct TriangleMesh {
  std::vector<glm::vec3> vertices;
  std::vector<glm::ivec3> triangles;
};

// Heights along y over a lattice in x and z, bilinear between samples and level past the edges.
struct HeightField {
  int columns = 0;             // along x
  int rows = 0;                // along z; 1 in 2D
  std::vector<float> heights;  // row by row
};

// Its geometry is relative to position_at(time).
struct Collider {
  std::string name;
  ColliderShape shape = ColliderShape::plane;
  Boundary boundary = Boundary::stick;
  double friction = 0;
  glm::dvec3 position{0};  // at time 0: a point of a plane, a centre, a height field's first sample
  glm::dvec3 velocity{0};
  glm::dvec3 normal{0, 1, 0};  // plane: unit, out of it
  glm::dvec3 size{0};          // box: its sides; height field: its extent in x and z
  double radius = 0;           // sphere
  std::shared_ptr<const HeightField> height_field;
  // In 2D, a polyline drawn out along z to both sides of the plane z = 0.
  std::shared_ptr<const TriangleMesh> mesh;

  glm::dvec3 position_at(double time) const { return position + velocity * time; }
  bool operator==(const Collider&) const = default;
};

struct Scene {
  int dim = 3;  // in 2D every z is 0
  double cell_width = 1.0 / 64;
  glm::dvec3 gravity{0, -9.81, 0};
  double dt = 0;  // 0 for adaptive
  double frame_seconds = 1.0 / 60;
  int64_t memory_limit_bytes = 0;  // 0 for half of the device's memory
  bool skip_reset_grid = false;
  bool skip_copy_grid_projection_data = false;
  std::vector<Material> materials;
  std::vector<Collider> colliders;

  bool operator==(const Scene&) const = default;
};

// Refuses, with the numbers, a scene that the solver cannot run.
void validate(const Scene& scene);

}  // namespace gridscope
