// Boxes, planes and rays in world space.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpu/core/host_device.hpp"

namespace gridscope {

inline constexpr float infinitely_far = std::numeric_limits<float>::infinity();

GS_HD inline glm::vec3 unit_axis(int axis) {
  return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0};
}

struct Ray {
  glm::vec3 origin;
  glm::vec3 direction;  // scaled so that a step of 1 along it is a step of 1 in depth

  GS_HD glm::vec3 at(float depth) const { return origin + direction * depth; }
};

// The default has every point behind it.
struct Plane {
  glm::vec3 normal{0};
  float offset = infinitely_far;

  static Plane through(glm::vec3 point, glm::vec3 normal) {
    return {normal, glm::dot(point, normal)};
  }
  GS_HD bool exists() const { return offset != infinitely_far; }
  GS_HD float height_of(glm::vec3 point) const { return glm::dot(point, normal) - offset; }
  GS_HD float depth_along(const Ray& ray) const {
    const float depth = -height_of(ray.origin) / glm::dot(ray.direction, normal);
    return depth > 0 ? depth : infinitely_far;
  }
};

// The default is empty.
struct Bounds {
  glm::vec3 low{infinitely_far};
  glm::vec3 high{-infinitely_far};

  static Bounds everything() { return {glm::vec3(-infinitely_far), glm::vec3(infinitely_far)}; }
  GS_HD bool empty() const { return low.x > high.x; }
  GS_HD bool contains(glm::vec3 point) const { return glm::clamp(point, low, high) == point; }
  GS_HD glm::vec3 center() const { return (low + high) * 0.5F; }
  GS_HD glm::vec3 size() const { return high - low; }
  GS_HD float radius() const { return glm::length(size()) / 2; }
  GS_HD Bounds grown(glm::vec3 margin) const { return {low - margin, high + margin}; }
  // Bit 0 of `number` picks the high x, bit 1 the high y, bit 2 the high z.
  GS_HD glm::vec3 corner(int number) const {
    return {(number & 1) != 0 ? high.x : low.x, (number & 2) != 0 ? high.y : low.y,
            (number & 4) != 0 ? high.z : low.z};
  }
  GS_HD void add(glm::vec3 point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  void add(const Bounds& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }

  // Where the ray enters; infinitely_far if it misses or starts inside.
  GS_HD float depth_along(const Ray& ray) const {
    const glm::vec3 per_unit = 1.0F / ray.direction;
    const glm::vec3 to_low = (low - ray.origin) * per_unit;
    const glm::vec3 to_high = (high - ray.origin) * per_unit;
    const glm::vec3 enter = glm::min(to_low, to_high);
    const glm::vec3 leave = glm::max(to_low, to_high);
    const float depth = std::max(std::max(enter.x, enter.y), enter.z);
    const bool hits = depth > 0 && depth <= std::min(std::min(leave.x, leave.y), leave.z);
    return hits ? depth : infinitely_far;
  }

  bool operator==(const Bounds&) const = default;
};

struct Segment {
  glm::vec3 from;
  glm::vec3 to;
};

inline constexpr int box_edge_count = 12;

// Edges 0 to 3 run along x, 4 to 7 along y, 8 to 11 along z.
GS_HD inline Segment edge_of(const Bounds& box, int number) {
  const int axis = number / 4;
  const int start = (number & 1) << (axis + 1) % 3 | (number >> 1 & 1) << (axis + 2) % 3;
  return {box.corner(start), box.corner(start | 1 << axis)};
}

// 0 below `from`, 1 above `to`, and smooth between.
GS_HD inline float ramp(float from, float to, float value) {
  const float along = std::clamp((value - from) / (to - from), 0.0F, 1.0F);
  return along * along * (3 - 2 * along);
}

}  // namespace gridscope
