#include "app/bench/recording/recording_benchmarks.hpp"

#include "app/bench/temporary_path.hpp"
#include "app/record/connection.hpp"

namespace gridscope {
namespace {

using namespace record;

// Each kernel has arguments of its own, reads one allocation, and leaves new bytes in the next.
Workspace long_recording(Spool& spool, int64_t events) {
  constexpr uint64_t allocations = 64;
  constexpr uint16_t size_bytes = 256;
  Receiver receiver(spool);
  receiver.take(Hello{.command = "bench"});
  for (uint64_t i = 1; i <= allocations; ++i)
    receiver.take(Allocated{i, i << tile_shift, size_bytes});
  std::array<uint64_t, size_bytes / 8> values{};
  for (uint64_t step = 0; step < events - allocations; ++step) {
    const uint64_t from = step % allocations + 1;
    const uint64_t to = from % allocations + 1;
    Operation kernel{.name = "_Z4stepPfPKfm", .launch = 1, .grid = {1, 1, 1}, .block = {64, 1, 1}};
    for (const uint64_t word : {to << tile_shift, from << tile_shift, step}) {
      kernel.arguments.emplace_back(reinterpret_cast<const char*>(&word), sizeof word);
    }
    receiver.take(std::move(kernel));
    const uint64_t launch = uint64_t{1} << launch_shift;
    receiver.take(Tiles{{{.key = launch | from, .read_end = step == 0 ? uint16_t{0} : size_bytes},
                         {.key = launch | to, .write_end = size_bytes}}});
    values.fill(step);
    receiver.take(Bytes{to, 0, std::as_bytes(std::span(values))});
    receiver.take(Settled{});
  }
  return receiver.timeline().workspace();
}

void open_long_capture(Bench& bench) {
  const TemporaryPath file(".gscap");
  const std::filesystem::path& path = file.path;
  Spool spool(path, INT64_MAX);
  spool.save(long_recording(spool, 100'000), path);
  const std::string lines = "load " + quote(path.string()) + "\nfindings\nstats alloc1";
  bench.report({"open 100,000 events", "ms",
                bench.time_ms(
                    3, [&] { bench.run(lines); }, 0),
                Goal::at_most(2000), "with the findings and one array's statistics"});
}

}  // namespace

void add_recording_benchmarks(std::vector<Benchmark>& all) {
  all.push_back({"recording/open", open_long_capture});
}

}  // namespace gridscope
