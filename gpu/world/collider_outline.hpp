// Colliders as triangles and lines to draw.
#pragma once

#include <array>
#include <vector>

#include "gpu/matter/scene.hpp"
#include "gpu/world/geometry.hpp"

namespace gridscope {

struct Facet {
  std::array<glm::vec3, 3> corners;
  std::array<glm::vec3, 3> normals;
};

struct Stroke {
  Segment segment;
  float opacity = 1;
};

// Relative to the collider's position. In 2D it lies in z = 0.
struct ColliderOutline {
  std::vector<Facet> facets;
  std::vector<Stroke> strokes;
};

// Of any shape but a plane.
ColliderOutline outline_of_solid(const Collider& collider, int dim);
// The part of a plane within `reach`. In 3D a wall is only a frame, so that one sees through it,
// and it fades upwards, since it has no top.
ColliderOutline outline_of_plane(const Scene& scene, const Collider& collider, double time,
                                 const Bounds& reach);

Plane plane_of(const Collider& collider, double time);
// The plane of a 3D scene that is drawn as the ground; null if none faces up.
const Collider* floor_of(const Scene& scene);
// Empty for a plane.
Bounds bounds_of(const Collider& collider, double time);

}  // namespace gridscope
