// The stages of a substep on the CPU. Their results do not depend on the number of threads.
#pragma once

#include "gpu/mpm/solver_state.hpp"

namespace gridscope::on_cpu {

void activate_blocks(SolverState& state);
void particles_to_grid(SolverState& state);
void grid_to_particles(const SolverState& state);

}  // namespace gridscope::on_cpu
