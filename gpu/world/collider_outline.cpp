#include "gpu/world/collider_outline.hpp"

#include <numbers>

namespace gridscope {
namespace {

using Polygon = std::vector<glm::vec3>;  // convex
constexpr glm::vec3 toward_viewer{0, 0, 1};
constexpr float full_turn = 2 * std::numbers::pi_v<float>;

bool faces_up(const Collider& plane) { return plane.normal.y > 0.3; }

void fill(ColliderOutline& outline, const Polygon& polygon, glm::vec3 normal) {
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    outline.facets.push_back({{polygon[0], polygon[i - 1], polygon[i]}, {normal, normal, normal}});
  }
}

void frame(ColliderOutline& outline, const Polygon& polygon) {
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    outline.strokes.push_back({{polygon[i], polygon[(i + 1) % polygon.size()]}});
  }
}

Polygon part_behind(const Plane& plane, const Polygon& polygon) {
  Polygon part;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const glm::vec3 from = polygon[i];
    const glm::vec3 to = polygon[(i + 1) % polygon.size()];
    const float from_height = plane.height_of(from);
    const float to_height = plane.height_of(to);
    if (from_height <= 0) part.push_back(from);
    if ((from_height <= 0) != (to_height <= 0)) {
      part.push_back(glm::mix(from, to, from_height / (from_height - to_height)));
    }
  }
  return part;
}

Polygon square(glm::vec3 center, glm::vec3 u, glm::vec3 v) {
  return {center - u - v, center + u - v, center + u + v, center - u + v};
}

ColliderOutline flat_outline(const Polygon& polygon) {
  ColliderOutline outline;
  fill(outline, polygon, toward_viewer);
  frame(outline, polygon);
  return outline;
}

ColliderOutline box_outline(glm::vec3 half, int dim) {
  const auto arm = [&](int axis) { return half * unit_axis(axis % 3); };
  if (dim == 2) return flat_outline(square({}, arm(0), arm(1)));
  ColliderOutline outline;
  for (int axis = 0; axis < 3; ++axis) {
    for (const float side : {-1.0F, 1.0F}) {
      fill(outline, square(arm(axis) * side, arm(axis + 1), arm(axis + 2)), unit_axis(axis) * side);
    }
  }
  for (int i = 0; i < box_edge_count; ++i) outline.strokes.push_back({edge_of({-half, half}, i)});
  return outline;
}

// Two facets for each cell of a lattice; `vertex(i, j)` gives a position and its normal.
template <class Vertex>
ColliderOutline lattice_outline(int columns, int rows, const Vertex& vertex) {
  ColliderOutline outline;
  for (int j = 0; j < rows; ++j) {
    for (int i = 0; i < columns; ++i) {
      const std::array at{vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)};
      for (const int k : {1, 2}) {
        outline.facets.push_back({{at[0].first, at[k].first, at[k + 1].first},
                                  {at[0].second, at[k].second, at[k + 1].second}});
      }
    }
  }
  return outline;
}

ColliderOutline sphere_outline(float radius, int dim) {
  constexpr int steps = 72;
  const auto vertex = [&](int around, int down) {
    const float longitude = full_turn * around / steps;
    const float polar = full_turn * down / steps;
    const glm::vec3 normal(std::sin(polar) * std::cos(longitude),
                           std::sin(polar) * std::sin(longitude), std::cos(polar));
    return std::pair(normal * radius, normal);
  };
  if (dim == 3) return lattice_outline(steps, steps / 2, vertex);
  Polygon equator(steps);
  for (int i = 0; i < steps; ++i) equator[i] = vertex(i, steps / 4).first * glm::vec3(1, 1, 0);
  return flat_outline(equator);
}

// Level past the edges, so any i and j will do.
glm::vec3 sample_of(const Collider& collider, int i, int j) {
  const HeightField& field = *collider.height_field;
  const std::size_t row = std::clamp(j, 0, field.rows - 1);
  return {collider.size.x * i / std::max(field.columns - 1, 1),
          field.heights[row * field.columns + std::clamp(i, 0, field.columns - 1)],
          collider.size.z * j / std::max(field.rows - 1, 1)};
}

ColliderOutline ridge_outline(const Collider& collider) {
  const int columns = collider.height_field->columns;
  const int beyond = 30 * columns;
  const glm::vec3 drop(0, 30 * collider.size.x, 0);
  ColliderOutline outline;
  for (int i = -1; i < columns; ++i) {
    const glm::vec3 from = sample_of(collider, i < 0 ? -beyond : i, 0);
    const glm::vec3 to = sample_of(collider, i + 1 < columns ? i + 1 : beyond, 0);
    fill(outline, {from, to, to - drop, from - drop}, toward_viewer);
    outline.strokes.push_back({{from, to}});
  }
  return outline;
}

ColliderOutline terrain_outline(const Collider& collider) {
  constexpr int most_cells = 384;  // along an axis: more would be smaller than pixels
  const HeightField& field = *collider.height_field;
  const int columns = std::clamp(field.columns - 1, 1, most_cells);
  const int rows = std::clamp(field.rows - 1, 1, most_cells);
  return lattice_outline(columns, rows, [&](int64_t column, int64_t row) {
    const auto i = static_cast<int>(column * std::max(field.columns - 1, 1) / columns);
    const auto j = static_cast<int>(row * std::max(field.rows - 1, 1) / rows);
    const glm::vec3 along_x = sample_of(collider, i + 1, j) - sample_of(collider, i - 1, j);
    const glm::vec3 along_z = sample_of(collider, i, j + 1) - sample_of(collider, i, j - 1);
    return std::pair(sample_of(collider, i, j), glm::normalize(glm::cross(along_z, along_x)));
  });
}

ColliderOutline mesh_outline(const TriangleMesh& mesh, int dim) {
  ColliderOutline outline;
  for (const glm::ivec3 triangle : mesh.triangles) {
    const Polygon corners{mesh.vertices[triangle.x], mesh.vertices[triangle.y],
                          mesh.vertices[triangle.z]};
    const glm::vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (!(glm::length(normal) > 0)) continue;
    if (dim == 3) {
      fill(outline, corners, glm::normalize(normal));
      continue;
    }
    // A polyline's triangles stand on edge, so each is seen as its line.
    Polygon seen = corners;
    for (glm::vec3& corner : seen) corner.z = 0;
    frame(outline, seen);
  }
  return outline;
}

std::vector<Stroke> fading_upwards(const std::vector<Stroke>& strokes, float bottom, float top) {
  constexpr int parts = 16;
  std::vector<Stroke> faded;
  for (const Stroke& stroke : strokes) {
    const auto at = [&](int part) {
      return glm::mix(stroke.segment.from, stroke.segment.to, float(part) / parts);
    };
    for (int i = 0; i < parts; ++i) {
      const float opacity = 1 - ramp(bottom, top, (at(i).y + at(i + 1).y) / 2);
      if (opacity > 0) faded.push_back({{at(i), at(i + 1)}, opacity});
    }
  }
  return faded;
}

}  // namespace

ColliderOutline outline_of_solid(const Collider& collider, int dim) {
  switch (collider.shape) {
    case ColliderShape::box:
      return box_outline(collider.size / 2.0, dim);
    case ColliderShape::sphere:
      return sphere_outline(collider.radius, dim);
    case ColliderShape::height_field:
      return dim == 2 ? ridge_outline(collider) : terrain_outline(collider);
    default:
      return mesh_outline(*collider.mesh, dim);
  }
}

ColliderOutline outline_of_plane(const Scene& scene, const Collider& collider, double time,
                                 const Bounds& reach) {
  const Plane plane = plane_of(collider, time);
  const glm::vec3 normal = plane.normal;
  const glm::vec3 middle = reach.center() - normal * plane.height_of(reach.center());
  const glm::vec3 u =
      glm::normalize(glm::cross(normal, unit_axis(std::abs(normal.z) < 0.9F ? 2 : 0)));
  const float size = 1.01F * reach.radius();
  Polygon surface = scene.dim == 2 ? Polygon{middle - u * size, middle + u * size}
                                   : square(middle, u * size, glm::cross(normal, u) * size);
  for (int axis = 0; axis < scene.dim; ++axis) {
    surface = part_behind(Plane::through(reach.high, unit_axis(axis)), surface);
    surface = part_behind(Plane::through(reach.low, -unit_axis(axis)), surface);
  }
  for (const Collider& other : scene.colliders) {
    if (&other == &collider || other.shape != ColliderShape::plane) continue;
    const Plane limit = plane_of(other, time);
    surface = part_behind({-limit.normal, -limit.offset}, surface);
  }
  const auto relative = [&](Polygon polygon) {
    for (glm::vec3& corner : polygon) corner -= glm::vec3(collider.position_at(time));
    return polygon;
  };
  ColliderOutline outline;
  frame(outline, relative(surface));
  if (scene.dim == 2) {
    const Polygon all = square(reach.center(), unit_axis(0) * size, unit_axis(1) * size);
    fill(outline, relative(part_behind(plane, all)), toward_viewer);
  } else if (faces_up(collider)) {
    fill(outline, relative(surface), normal);
  } else if (std::abs(normal.y) <= 0.3F) {
    const auto bottom = static_cast<float>(reach.low.y - collider.position_at(time).y);
    outline.strokes = fading_upwards(outline.strokes, bottom, bottom + 0.7F * reach.size().y);
  }
  return outline;
}

Plane plane_of(const Collider& collider, double time) {
  return Plane::through(collider.position_at(time), collider.normal);
}

const Collider* floor_of(const Scene& scene) {
  const Collider* floor = nullptr;
  for (const Collider& collider : scene.colliders) {
    if (scene.dim == 2 || collider.shape != ColliderShape::plane || !faces_up(collider)) continue;
    if (floor == nullptr || collider.normal.y > floor->normal.y) floor = &collider;
  }
  return floor;
}

Bounds bounds_of(const Collider& collider, double time) {
  Bounds bounds;
  if (collider.shape == ColliderShape::plane) return bounds;
  if (collider.shape == ColliderShape::height_field) {
    const auto [low, high] = std::ranges::minmax(collider.height_field->heights);
    bounds = {{0, low, 0}, {collider.size.x, high, collider.size.z}};
  } else if (collider.shape == ColliderShape::mesh) {
    for (const glm::vec3 vertex : collider.mesh->vertices) bounds.add(vertex);
  } else {
    const glm::vec3 half =
        collider.shape == ColliderShape::box ? collider.size / 2.0 : glm::dvec3(collider.radius);
    bounds = {-half, half};
  }
  const glm::vec3 origin = collider.position_at(time);
  return {bounds.low + origin, bounds.high + origin};
}

}  // namespace gridscope
