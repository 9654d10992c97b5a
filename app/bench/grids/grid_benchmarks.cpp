#include "app/bench/grids/grid_benchmarks.hpp"

#include "app/bench/simulation/simulation_benchmarks.hpp"
#include "app/workspace/grids/grid_picture.hpp"

namespace gridscope {
namespace {

// The benchmark cube, some way into its fall. Returns its count of particles.
int64_t show_cube(Bench& bench, int cells_a_side) {
  bench.run(cube_script(cells_a_side) + "\nshow grid");
  return bench.run("sim step --substeps 600")["particles"];
}

std::string turn_camera(int frame) { return fmt::format("camera --yaw {}", 33 + 3 * frame); }

void time_frames(Bench& bench, const std::string& name, std::optional<Goal> goal = {}) {
  const Spread time = bench.frame_ms(bench.device().is_cuda() ? 120 : 5, turn_camera);
  bench.report({.name = name, .unit = "ms", .value = time, .goal = goal});
  bench.report({.name = name + ", copied to the host",
                .unit = "bytes",
                .value = Spread::once(bench.downloaded_bytes_per_frame())});
}

void time_picture(Bench& bench) {
  constexpr int width = 1920;
  constexpr int height = 1080;
  const Picture picture{bench.device().allocate(int64_t{sizeof(Pixel)} * width * height), width,
                        height};
  Pane pane = bench.engine().workspace.panes.front();
  const Spread time = bench.time_ms(bench.device().is_cuda() ? 120 : 3, [&] {
    pane.orbit.yaw_degrees += 3;
    paint_grid(bench.engine(), pane, picture.view(), 1, true);
  });
  bench.report({.name = "the picture alone, 1920 × 1080", .unit = "ms", .value = time});
}

void frames(Bench& bench) {
  const int64_t particles = show_cube(bench, bench.device().is_cuda() ? 100 : 12);
  time_frames(bench, fmt::format("frame, {} particles", format_count(particles)),
              bench.on_gpu(Goal::at_most(3)));
  time_picture(bench);
  bench.run("grid select --particle 0");
  time_frames(bench, "frame with a selection");
  bench.run("grid select --none\ngrid display --slice z --nodes velocity --arrows velocity");
  time_frames(bench, "frame with a slice and arrows");
}

}  // namespace

void add_grid_benchmarks(std::vector<Benchmark>& all) { all.push_back({"grids/frame", frames}); }

}  // namespace gridscope
