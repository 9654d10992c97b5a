// How long a frame takes with a large simulation in view, and what it copies to the host.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

void add_grid_benchmarks(std::vector<Benchmark>& all);
void add_volume_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
