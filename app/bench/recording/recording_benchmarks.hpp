// Benchmarks of recordings that need no program to record.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

void add_recording_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
