// The simulation as one source of a sparse grid and particles, for the inspector.
#pragma once

#include "gpu/mpm/simulation.hpp"
#include "gpu/world/world.hpp"

namespace gridscope {

// The stage has room for the particles and for `visited`. The pools are named after the
// simulation's tables, behind `prefix`.
World world_of(const Simulation& simulation, Bounds visited = {}, const std::string& prefix = "");

}  // namespace gridscope
