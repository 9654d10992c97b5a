#include "app/bench/textures/texture_benchmarks.hpp"

#include "gpu/texture/access_benchmark.hpp"

namespace gridscope {
namespace {

void time_access(Bench& bench) {
  constexpr int runs = 3;
  Device& device = bench.device();
  const int64_t side = AccessBenchmark::usual_side(device);
  std::array<AccessBenchmark, runs> results;
  for (AccessBenchmark& result : results) {
    result = AccessBenchmark::run(device, side, bench.engine().progress());
  }
  for (int order = 0; order < 3; ++order) {
    for (int path = 0; path < 4; ++path) {
      std::vector<double> speeds(runs);
      std::ranges::transform(results, speeds.begin(), [&](const AccessBenchmark& result) {
        return result.gigabytes_per_second[path][order];
      });
      bench.report({.name = fmt::format("{}² floats, {} order, {}", side,
                                        name_of(static_cast<ReadOrder>(order)),
                                        name_of(static_cast<ReadPath>(path))),
                    .unit = "GB/s",
                    .value = Spread::of(speeds),
                    .note = path == 0 || device.is_cuda() ? "" : "the model"});
    }
  }
}

void time_frames(Bench& bench) {
  const bool is_cuda = bench.device().is_cuda();
  const int64_t side = is_cuda ? 8192 : 1024;
  const int frames = is_cuda ? 200 : 10;
  bench.run(
      fmt::format("pattern rings --shape {0},{0}\n"
                  "texture filtered --of rings --resource array --filter linear\n"
                  "show filtered\npanel Texture",
                  side));
  const auto along = [&](int frame) { return side * (0.2 + 0.6 * frame / frames); };
  const auto time = [&](const char* name, std::optional<Goal> goal, const auto& change) {
    bench.report(
        {fmt::format("{}, {}² texture", name, side), "ms", bench.frame_ms(frames, change), goal});
  };
  time("dragging the probe", bench.on_gpu(Goal::at_most(2)), [&](int frame) {
    return fmt::format("sample filtered --at {},{}", along(frame), along(frame) * 0.77);
  });
  time("redrawing with no change", {}, [](int) { return std::string(); });
  const auto pan = [&](int frame) { return fmt::format("camera --center {0},{0}", along(frame)); };
  time("panning", {}, pan);
  bench.run("texture-view --picture error");
  time("panning the error map", {}, pan);
}

}  // namespace

void add_texture_benchmarks(std::vector<Benchmark>& all) {
  all.push_back({"textures/access", time_access});
  all.push_back({"textures/frames", time_frames});
}

}  // namespace gridscope
