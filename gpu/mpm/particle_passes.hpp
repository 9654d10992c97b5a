// Passes over all particles that lie outside the substep: adding, summing and checking them.
#pragma once

#include "gpu/device/device.hpp"
#include "gpu/mpm/body.hpp"
#include "gpu/mpm/solver_state.hpp"
#include "gpu/mpm/statistics.hpp"

namespace gridscope {

// Fills the last places, for which the state already has room.
void write_body(Device& device, const SolverState& state, const Body& body);

// The order of the sums is fixed. `earlier` is of the first so many particles, which are not read.
ParticleStatistics sum_particles(Device& device, const SolverState& state,
                                 const ParticleStatistics& earlier = {});

// Whether every index that kernels follow stays inside its table.
bool holds_together(Device& device, const SolverState& state);

}  // namespace gridscope
