// A tree of boxes over a mesh's triangles, and the search for the nearest point of the mesh.
#pragma once

#include <glm/common.hpp>

#include <vector>

#include "gpu/matter/scene.hpp"
#include "gpu/mpm/physics/algebra.hpp"

namespace gridscope {

// How a point lies to a surface.
struct SurfaceOffset {
  float distance;    // negative inside
  glm::vec3 normal;  // unit and outward; the point is distance × normal from the surface
};

struct Triangle {
  glm::vec3 corners[3];
  glm::vec3 normal;  // unit

  GS_HD glm::vec3 nearest_point(glm::vec3 point) const {
    glm::vec3 nearest = point - normal * glm::dot(point - corners[0], normal);
    float least = INFINITY;
    GS_UNROLL
    for (int i = 0; i < 3; ++i) {
      const glm::vec3 edge = corners[(i + 1) % 3] - corners[i];
      const glm::vec3 from_corner = point - corners[i];
      if (glm::dot(glm::cross(edge, from_corner), normal) >= 0) continue;
      const glm::vec3 along =
          edge * clamped(glm::dot(from_corner, edge) / glm::dot(edge, edge), 0, 1);
      const float square = glm::dot(from_corner - along, from_corner - along);
      if (square < least) nearest = corners[i] + along;
      least = lesser(least, square);
    }
    return nearest;
  }
};

// A leaf has triangles. Any other node has two children, at `first` and just after it.
struct MeshNode {
  glm::vec3 min;
  int32_t first;
  glm::vec3 max;
  int32_t triangle_count;

  GS_HD float squared_distance(glm::vec3 point) const {
    const glm::vec3 gap = point - glm::min(glm::max(point, min), max);
    return glm::dot(gap, gap);
  }
};

// Splits are at the median, so no tree is deeper than 32. Triangles without area are left out.
struct MeshTree {
  explicit MeshTree(const TriangleMesh& mesh);
  std::vector<MeshNode> nodes;  // the root first
  std::vector<Triangle> triangles;
};

// Near an edge or a corner several triangles are equally near. The one that faces the point most
// squarely says which side it is on.
GS_HD inline SurfaceOffset offset_from_mesh(const MeshNode* nodes, const Triangle* triangles,
                                            glm::vec3 point) {
  constexpr float tie = 1e-4F;
  SurfaceOffset best{.distance = INFINITY, .normal = {0, 1, 0}};
  float least = INFINITY;
  float best_height = 0;
  int32_t pending[40] = {0};
  for (int count = 1; count > 0;) {
    const MeshNode node = nodes[pending[--count]];
    if (node.squared_distance(point) > least * least * (1 + 2 * tie)) continue;
    if (node.triangle_count == 0) {
      const bool second_is_nearer =
          nodes[node.first + 1].squared_distance(point) < nodes[node.first].squared_distance(point);
      pending[count++] = node.first + (second_is_nearer ? 0 : 1);
      pending[count++] = node.first + (second_is_nearer ? 1 : 0);
    }
    for (int i = 0; i < node.triangle_count; ++i) {
      const Triangle& triangle = triangles[node.first + i];
      const glm::vec3 away = point - triangle.nearest_point(point);
      const float distance = glm::length(away);
      const float height = glm::dot(away, triangle.normal);
      const bool tied = distance >= least * (1 - tie);
      if (distance > least * (1 + tie) || (tied && fabsf(height) <= fabsf(best_height))) continue;
      least = lesser(least, distance);
      best_height = height;
      best.distance = copysignf(distance, height);
      // So near the surface, `away` is mostly rounding.
      const bool touching = distance < 1e-5F * (glm::length(point) + 1e-10F);
      best.normal = touching ? triangle.normal : away / best.distance;
    }
  }
  return best;
}

}  // namespace gridscope
