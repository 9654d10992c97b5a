// Where each subject adds its benchmarks.
#include "app/bench/arrays/array_benchmarks.hpp"
#include "app/bench/bench.hpp"
#include "app/bench/grids/grid_benchmarks.hpp"
#include "app/bench/memsets/memset_benchmarks.hpp"
#include "app/bench/movies/movie_benchmarks.hpp"
#include "app/bench/recording/recording_benchmarks.hpp"
#include "app/bench/simulation/simulation_benchmarks.hpp"
#include "app/bench/textures/texture_benchmarks.hpp"
#include "app/bench/trace/trace_benchmarks.hpp"

namespace gridscope {

std::vector<Benchmark> all_benchmarks() {
  std::vector<Benchmark> all;
  add_array_benchmarks(all);
  add_texture_benchmarks(all);
  add_memset_benchmarks(all);
  add_grid_benchmarks(all);
  add_volume_benchmarks(all);
  add_simulation_benchmarks(all);
  add_movie_benchmarks(all);
  add_recording_benchmarks(all);
  add_trace_benchmarks(all);
  add_growth_benchmarks(all);
  return all;
}

}  // namespace gridscope
