// A grid node, in two parts: the 16 bytes that transfers touch, and the collider data.
#pragma once

#include <glm/vec3.hpp>

#include <array>

#include "gpu/core/host_device.hpp"

namespace gridscope {

// All bits zero is the default of both parts.
struct alignas(16) NodeMotion {
  glm::vec3 momentum;  // kg m/s; the velocity in m/s once the grid is updated
  float mass;          // kg
};
static_assert(sizeof(NodeMotion) == 16);
inline constexpr const char* node_motion_type = "struct { float3 momentum; float mass; }";

enum class ProjectionStatus : uint16_t { not_computed, inside, outside, too_far };
constexpr auto names_of(ProjectionStatus) {
  return std::array{"not-computed", "inside", "outside", "too-far"};
}

// A node further than this from every collider is too far.
inline constexpr float projection_reach_cells = 2;

struct alignas(16) NodeProjection {
  float prev_mass;  // the node's mass one substep earlier
  ProjectionStatus projection_status;
  uint8_t collider;                 // the one it is deepest inside, or nearest to
  uint8_t further_colliders;        // how many more it is inside, as in a corner
  glm::vec3 collision_normal;       // unit, out of the collider
  glm::vec3 projection_scaled_dir;  // the node minus the nearest point of the collider, m
};
static_assert(sizeof(NodeProjection) == 32);
inline constexpr const char* node_projection_type =
    "struct { float prev_mass; ushort projection_status; uchar collider; "
    "uchar further_colliders; float3 collision_normal; float3 projection_scaled_dir; }";

// Assigns a part of a node in 16-byte words. Left to itself, CUDA moves each field on its own.
template <class Part>
GS_HD void copy_whole(Part& to, const Part& from) {
#ifdef __CUDA_ARCH__
  for (std::size_t i = 0; i < sizeof(Part) / sizeof(uint4); ++i) {
    reinterpret_cast<uint4*>(&to)[i] = reinterpret_cast<const uint4*>(&from)[i];
  }
#else
  to = from;
#endif
}

}  // namespace gridscope
