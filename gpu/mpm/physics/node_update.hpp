// The grid update of one node: its projection on the colliders, gravity, then the boundaries.
#pragma once

#include "gpu/mpm/physics/collider_view.hpp"
#include "gpu/mpm/solver_state.hpp"

namespace gridscope {

class NodeUpdate {
 public:
  GS_HD explicit NodeUpdate(const SolverState& state)
      : grid_(state.grids.next),
        colliders_(state.scene.colliders),
        collider_count_(state.scene.collider_count),
        cell_width_(state.scene.cell_width),
        time_(state.clock.time),
        gravity_step_(state.scene.gravity * static_cast<float>(state.clock.dt)),
        project_all_(state.must_project_again()) {}

  GS_HD void operator()(int64_t slot) { accelerate(slot, grid_.motion[slot], lies_inside(slot)); }

  // Asks the colliders, unless the node has their answer.
  GS_HD bool lies_inside(int64_t slot) {
    NodeProjection& cached = grid_.projection[slot];
    if (!project_all_ && cached.projection_status != ProjectionStatus::not_computed) {
      return cached.projection_status == ProjectionStatus::inside;
    }
    const NodeProjection fresh = project(slot, cached.prev_mass);
    copy_whole(cached, fresh);
    ++queries_;
    return fresh.projection_status == ProjectionStatus::inside;
  }

  // `node` is what the slot holds.
  GS_HD void accelerate(int64_t slot, NodeMotion node, bool is_in_collider) {
    if (node.mass == 0) return;
    constexpr float least_mass = 1e-32F;  // its inverse and its momentum are still normal numbers
    node.momentum =
        node.mass > least_mass ? node.momentum * (1 / node.mass) + gravity_step_ : glm::vec3(0);
    if (is_in_collider) node.momentum = constrain(slot, node.momentum, grid_.projection[slot]);
    copy_whole(grid_.motion[slot], node);
    // A NaN is left out: the particles that read it fail. An infinite speed forces a rebuild.
    const float square = glm::dot(node.momentum, node.momentum);
    if (square > fastest_squared_) fastest_squared_ = square;
  }

  // Over the nodes so far.
  GS_HD float fastest_speed() const { return sqrtf(lesser(fastest_squared_, 1e38F)); }
  GS_HD uint32_t queries() const { return queries_; }

 private:
  // A node on the surface is inside, whichever way its position was rounded.
  GS_HD bool is_inside(const SurfaceOffset& offset) const {
    return offset.distance <= 1e-4F * grid_.cell_width;
  }
  GS_HD float reach() const { return projection_reach_cells * grid_.cell_width; }
  GS_HD SurfaceOffset offset_from(int collider, int64_t slot) const {
    return colliders_[collider].offset_of(glm::dvec3(grid_.node_at(slot)) * cell_width_, time_,
                                          reach());
  }

  GS_HD NodeProjection project(int64_t slot, float prev_mass) const {
    NodeProjection result{.prev_mass = prev_mass, .projection_status = ProjectionStatus::too_far};
    float least = reach();
    int containing = 0;
    GS_ROLLED
    for (int collider = 0; collider < collider_count_; ++collider) {
      const SurfaceOffset offset = offset_from(collider, slot);
      containing += is_inside(offset) ? 1 : 0;
      if (!(offset.distance < least)) continue;
      least = offset.distance;
      result.projection_status =
          is_inside(offset) ? ProjectionStatus::inside : ProjectionStatus::outside;
      result.collider = collider;
      result.collision_normal = offset.normal;
      result.projection_scaled_dir = offset.normal * offset.distance;
    }
    result.further_colliders = containing > 1 ? containing - 1 : 0;
    return result;
  }

  // A node caches one collider. In a corner it asks them all again, or matter would leak there.
  GS_HD glm::vec3 constrain(int64_t slot, glm::vec3 velocity, const NodeProjection& cached) const {
    if (cached.further_colliders == 0 && cached.collider < collider_count_) {
      return colliders_[cached.collider].constrain(velocity, cached.collision_normal);
    }
    GS_ROLLED
    for (int collider = 0; collider < collider_count_; ++collider) {
      const SurfaceOffset offset = offset_from(collider, slot);
      if (is_inside(offset)) velocity = colliders_[collider].constrain(velocity, offset.normal);
    }
    return velocity;
  }

  GridView grid_;
  const ColliderView* colliders_;
  int collider_count_;
  double cell_width_;
  double time_;
  glm::vec3 gravity_step_;
  bool project_all_;
  float fastest_squared_ = 0;
  uint32_t queries_ = 0;
};

}  // namespace gridscope
