// Where each subject adds its benchmarks.
#include "app/bench/bench.hpp"

namespace gridscope {

std::vector<Benchmark> all_benchmarks() {
  std::vector<Benchmark> all;
  // Arrays

  // Textures

  // Memsets

  // Grids

  // Simulation

  return all;
}

}  // namespace gridscope
