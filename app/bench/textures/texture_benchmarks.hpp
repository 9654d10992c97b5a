// The benchmarks of textures: ways to read a matrix, and frames while the probe is dragged.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

void add_texture_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
