#include "app/bench/movies/movie_benchmarks.hpp"

#include "app/bench/simulation/simulation_benchmarks.hpp"
#include "app/bench/temporary_path.hpp"
#include "gpu/device/parallel.hpp"

namespace gridscope {
namespace {

void time_movie(Bench& bench) {
  const bool is_cuda = bench.device().is_cuda();
  const int frames = is_cuda ? 150 : 4;
  const TemporaryPath folder("-frames");
  bench.run(cube_script(is_cuda ? 50 : 12) + "\nshow grid");
  const std::string line =
      fmt::format("movie {} --frames {} --size 1920x1080 --turn 90 --each 'sim step --substeps 2'",
                  quote(folder.path.string()), frames);
  bench.report({.name = "1080p PNGs with panels, of a running cube",
                .unit = "frames/s",
                .value = bench.time_ms(
                                  3, [&] { bench.run(line); }, 0)
                             .dividing(1000.0 * frames),
                .goal = bench.on_gpu(Goal::at_least(100)),
                .note = fmt::format("{} threads encode", host_thread_count())});
}

}  // namespace

void add_movie_benchmarks(std::vector<Benchmark>& all) {
  all.push_back({"movies/png", time_movie});
}

}  // namespace gridscope
