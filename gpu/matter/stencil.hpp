// The quadratic B-spline that ties a particle to 3 nodes an axis.
#pragma once

#include <cmath>

#include "gpu/grid/block_key.hpp"

namespace gridscope {

// The weight of node `i` (0, 1 or 2) for a particle `offset` cells from the middle one.
GS_HD inline float spline_weight(int i, float offset) {
  if (i == 1) return 0.75F - offset * offset;
  const float reach = i == 0 ? 0.5F - offset : 0.5F + offset;
  return 0.5F * reach * reach;
}

// For a particle that has not failed. In 2D, use only steps with z = 1, and dim = 2.
struct Stencil {
  glm::ivec3 middle;  // the nearest node
  glm::vec3 offset;   // the particle minus that node, in cells: -0.5 to 0.5

  GS_HD Stencil(glm::vec3 position, float cells_per_metre) {
    const glm::vec3 cells = position * cells_per_metre;
    const glm::vec3 nearest(rintf(cells.x), rintf(cells.y), rintf(cells.z));
    middle = nearest;
    offset = cells - nearest;
  }
  GS_HD glm::ivec3 node(glm::ivec3 step) const { return middle + step - 1; }
  GS_HD float weight(glm::ivec3 step, int dim) const {
    return spline_weight(step.x, offset.x) * spline_weight(step.y, offset.y) *
           (dim == 2 ? 1 : spline_weight(step.z, offset.z));
  }
};

}  // namespace gridscope
