// How fast a movie is written.
#pragma once

#include "app/bench/bench.hpp"

namespace gridscope {

void add_movie_benchmarks(std::vector<Benchmark>& all);

}  // namespace gridscope
