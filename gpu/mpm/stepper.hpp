// What a back end does for a simulation: it runs the stages of substeps.
#pragma once

#include "gpu/device/device.hpp"
#include "gpu/mpm/solver_state.hpp"

namespace gridscope {

using StageTimes = std::array<float, stage_count>;  // ms

// Both calls return when the work is done, and early with `overflowed` set.
class Stepper {
 public:
  virtual ~Stepper() = default;
  // Runs the next `count` stages, at most to the end of the substep, each alone and timed.
  virtual void run_stages(SolverState& state, int count, StageTimes& milliseconds) = 0;
  // Runs about `count` whole substeps as fast as it can, but never the goal's last one. It may
  // return within a substep, which only another call can finish. Particles' velocities and the
  // previous grid's nodes are undefined until then and until a substep runs stage by stage.
  virtual void run_substeps(SolverState& state, int64_t count) = 0;
};

namespace on_cpu {
std::unique_ptr<Stepper> make_stepper();
}
namespace on_cuda {
std::unique_ptr<Stepper> make_stepper(Device& device);
}

}  // namespace gridscope
