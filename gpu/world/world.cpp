#include "gpu/world/world.hpp"

#include "gpu/world/collider_outline.hpp"

namespace gridscope {

void set_stage(World& world, Bounds visited) {
  const Scene& scene = world.scene;
  const auto block_width = static_cast<float>(block_side * scene.cell_width);
  if (visited.empty())
    visited = Bounds{glm::vec3(0), glm::vec3(0)}.grown(glm::vec3(4 * block_width));
  const glm::vec3 middle = visited.center();
  // Farther colliders would leave the particles too small to see.
  const float reach = 12 * std::max(visited.radius(), block_width);
  Bounds stage = visited;
  Bounds room = visited;
  for (const Collider& collider : scene.colliders) {
    Bounds extent = bounds_of(collider, 0);
    if (collider.shape == ColliderShape::plane) {
      const Plane plane = plane_of(collider, 0);
      extent.add(middle - plane.normal * plane.height_of(middle));
    }
    if (!(glm::distance(extent.center(), middle) + extent.radius() < reach)) continue;
    room.add(extent);
    // In 3D the corners of a room are mostly empty, so the picture goes only half way to them.
    const bool is_wall =
        scene.dim == 3 && collider.shape == ColliderShape::plane && &collider != floor_of(scene);
    if (is_wall)
      extent.low = extent.high =
          (extent.low + glm::clamp(extent.low, visited.low, visited.high)) / 2.0F;
    stage.add(extent);
  }
  const glm::vec3 margin =
      scene.dim == 2 ? glm::vec3(block_width, block_width, 0) : glm::vec3(block_width / 4);
  if (scene.dim == 2) stage.low.z = stage.high.z = 0;
  world.stage = stage.grown(margin);
  world.room = room.grown(margin);
}

World World::previous() const {
  World swapped = *this;
  std::swap(swapped.grid, *swapped.other);
  swapped.is_previous = true;
  swapped.particles = {};
  if (!version.empty()) swapped.version += " previous";
  return swapped;
}

World world_of(const GridSource& grid, const Bounds& bounds) {
  World world{.grid = grid,
              .scene = {.dim = grid.blocks.dim},
              .focus = bounds.center(),
              .stage = bounds.grown(0.03F * bounds.size())};
  if (grid.blocks.dim == 2) world.stage.low.z = world.stage.high.z = 0;
  return world;
}

}  // namespace gridscope
