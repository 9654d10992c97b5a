// The benchmarks of large arrays: statistics, frames, and opening a file.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

void add_array_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
