// Benchmarks of very long captures, and of how the cost of a job grows with its size.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

void add_trace_benchmarks(std::vector<Benchmark>& all);
void add_growth_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
