// How long a substep takes through `sim step`: on the cube, in mixed-up scenes, and at scale.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

// The lines that set up the cube of cube_scene.hpp.
std::string cube_script(int cells_a_side);

void add_simulation_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
