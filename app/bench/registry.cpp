// Where each subject adds its benchmarks.
#include "app/bench/bench.hpp"
#include "app/bench/memsets/memset_benchmarks.hpp"

namespace gridscope {

std::vector<Benchmark> all_benchmarks() {
  std::vector<Benchmark> all;
  // Arrays

  // Textures

  add_memset_benchmarks(all);

  // Grids

  // Simulation

  return all;
}

}  // namespace gridscope
