// Benchmarks of bookkeeping: it must grow with events, and not with bytes.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

void add_memset_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
