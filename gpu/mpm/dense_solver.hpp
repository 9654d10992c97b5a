// A textbook MLS-MPM of the cube scene: a dense grid, unordered particles, an atomic for each
// number. It is the benchmarks' baseline, and shares only the stress with the sparse solver.
#pragma once

#include "gpu/device/device.hpp"
#include "gpu/mpm/body.hpp"

namespace gridscope {

class DenseSolver {
 public:
  // The grid is a cube around the body, with room for it to spread.
  DenseSolver(Device& device, int cells_a_side);

  // Returns when the substeps are done.
  void step(int64_t substeps);
  // In the order of cube_body's.
  std::vector<glm::vec3> positions() const;
  int64_t device_bytes() const { return particles_.size_bytes() + nodes_.size_bytes(); }

 private:
  Device& device_;
  int nodes_a_side_;
  int64_t count_;
  Buffer particles_;
  Buffer nodes_;
};

}  // namespace gridscope
