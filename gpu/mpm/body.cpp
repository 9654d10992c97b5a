#include "gpu/mpm/body.hpp"

#include <algorithm>
#include <cmath>

#include "gpu/core/progress.hpp"

namespace gridscope {

glm::dvec3 Lattice::counts() const {
  glm::dvec3 counts(1);
  for (int axis = 0; axis < dim; ++axis) {
    // A point on the far side, give or take rounding, is left out.
    counts[axis] = std::max(0.0, std::ceil((max[axis] - min[axis]) / spacing - 0.5 - 1e-6));
  }
  return counts;
}

double Lattice::point_count() const {
  const glm::dvec3 along = counts();
  return std::min({along.x, along.y, along.z}) == 0 ? 0 : along.x * along.y * along.z;
}

double Lattice::point_volume() const { return std::pow(spacing, dim); }

glm::dvec3 Lattice::point(glm::ivec3 index) const {
  return min + (glm::dvec3(index) + glm::dvec3(0.5, 0.5, dim == 2 ? 0 : 0.5)) * spacing;
}

std::vector<glm::vec3> Lattice::points() const {
  return points_where([](glm::ivec3) { return true; });
}

std::vector<glm::vec3> Lattice::points_where(const std::function<bool(glm::ivec3)>& keep) const {
  std::vector<glm::vec3> points;
  if (point_count() == 0) return points;
  points.reserve(static_cast<std::size_t>(point_count()));
  const glm::ivec3 along = counts();
  for (int z = 0; z < along.z; ++z) {
    for (int y = 0; y < along.y; ++y) {
      stop_if_cancelled();
      for (int x = 0; x < along.x; ++x) {
        if (keep({x, y, z})) points.emplace_back(point({x, y, z}));
      }
    }
  }
  return points;
}

}  // namespace gridscope
