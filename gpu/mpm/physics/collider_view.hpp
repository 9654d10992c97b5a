// A collider as kernels read it: how a point lies to it, and what it does to a node inside.
#pragma once

#include "gpu/mpm/physics/mesh_tree.hpp"

namespace gridscope {

struct ColliderView {
  ColliderShape shape;
  Boundary boundary;
  float friction;
  float radius;
  glm::dvec3 position;
  glm::dvec3 velocity;
  glm::vec3 normal;
  glm::vec3 size;  // in 2D a box is endless along z
  int columns;
  int rows;
  const float* heights;
  const MeshNode* mesh_nodes;
  const Triangle* triangles;

  // Past `reach` from a mesh's bounds, the distance is only known to be more than that.
  GS_HD SurfaceOffset offset_of(glm::dvec3 world_point, double time, float reach) const {
    const glm::vec3 point = world_point - position - velocity * time;
    switch (shape) {
      case ColliderShape::plane:
        return {glm::dot(point, normal), normal};
      case ColliderShape::sphere:
        return offset_from_sphere(point);
      case ColliderShape::box:
        return offset_from_box(point);
      case ColliderShape::height_field:
        return offset_from_heights(point);
      default:
        if (mesh_nodes->squared_distance(point) > reach * reach) return {INFINITY, normal};
        return offset_from_mesh(mesh_nodes, triangles, point);
    }
  }

  GS_HD glm::vec3 constrain(glm::vec3 node_velocity, glm::vec3 outward) const {
    const glm::vec3 own = velocity;
    if (boundary == Boundary::stick) return own;
    const float leaving = glm::dot(node_velocity - own, outward);
    const glm::vec3 sliding = node_velocity - own - leaving * outward;
    if (boundary == Boundary::slip) return own + sliding;
    if (leaving >= 0) return node_velocity;
    const float speed = glm::length(sliding);
    const float kept = speed + friction * leaving;
    return kept > 0 ? own + sliding * (kept / speed) : own;
  }

 private:
  GS_HD SurfaceOffset offset_from_sphere(glm::vec3 point) const {
    const float from_centre = glm::length(point);
    return {from_centre - radius, from_centre > 0 ? point / from_centre : glm::vec3(0, 1, 0)};
  }

  GS_HD SurfaceOffset offset_from_box(glm::vec3 point) const {
    const glm::vec3 side(copysignf(1, point.x), copysignf(1, point.y), copysignf(1, point.z));
    const glm::vec3 beyond = point * side - 0.5F * size;
    const glm::vec3 outside = glm::max(beyond, glm::vec3(0));
    const float distance = glm::length(outside);
    if (distance > 0) return {distance, side * outside / distance};
    if (beyond.y >= greater(beyond.x, beyond.z)) return {beyond.y, {0, side.y, 0}};
    if (beyond.x >= beyond.z) return {beyond.x, {side.x, 0, 0}};
    return {beyond.z, {0, 0, side.z}};
  }

  // The interval of samples that a coordinate falls in.
  struct Interval {
    int low = 0;
    int high = 0;
    float fraction = 0;
    float per_metre = 0;  // how fast the fraction changes; 0 past the edges

    GS_HD Interval(float coordinate, float extent, int samples) {
      if (samples < 2) return;
      const auto last = static_cast<float>(samples - 1);
      const float exact = coordinate * last / extent;
      const float held = clamped(exact, 0, last);
      low = static_cast<int>(lesser(held, last - 1));
      high = low + 1;
      fraction = held - static_cast<float>(low);
      per_metre = held == exact ? last / extent : 0;
    }
  };

  // The distance is to the tangent plane above or below the point.
  GS_HD SurfaceOffset offset_from_heights(glm::vec3 point) const {
    const Interval x(point.x, size.x, columns);
    const Interval z(point.z, size.z, rows);
    const float* near_row = heights + int64_t{z.low} * columns;
    const float* far_row = heights + int64_t{z.high} * columns;
    const float near_rise = near_row[x.high] - near_row[x.low];
    const float far_rise = far_row[x.high] - far_row[x.low];
    const float near_height = near_row[x.low] + near_rise * x.fraction;
    const float rise_in_z = far_row[x.low] + far_rise * x.fraction - near_height;
    const float rise_in_x = near_rise + (far_rise - near_rise) * z.fraction;
    const glm::vec3 up =
        glm::normalize(glm::vec3(-rise_in_x * x.per_metre, 1, -rise_in_z * z.per_metre));
    return {(point.y - near_height - rise_in_z * z.fraction) * up.y, up};
  }
};

}  // namespace gridscope
