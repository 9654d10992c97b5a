#include "app/bench/trace/trace_benchmarks.hpp"

#include <fstream>
#include <random>

#include "app/bench/temporary_path.hpp"
#include "app/bench/trace/made_capture.hpp"
#include "app/capture/capture_reader.hpp"

namespace gridscope {
namespace {

constexpr int64_t pool_bytes = int64_t{80} << 30;
constexpr int64_t slot_bytes = 4 << 20;

// As in training: each kernel reads two of 20,000 tensors and writes a third, on one of two
// streams, and waits for the kernel before it. The first slot's tensor is 1 MiB, and the others are
// smaller.
void make_long_run(const std::filesystem::path& path, int64_t events) {
  constexpr int64_t slots = pool_bytes / slot_bytes;
  MadeCapture capture(path, pool_bytes, 1 << 20);
  std::minstd_rand random;
  const auto tensor = [](int64_t slot) {
    return Footprint{slot * slot_bytes, slot == 0 ? 1 << 20 : 4096 * (1 + slot % 61)};
  };
  for (int64_t step = 0; capture.next_id() <= events; ++step) {
    const auto written = [&] {
      return tensor(static_cast<int64_t>(random()) % std::min(step, slots));
    };
    Event kernel{.name = "layer", .detail = "grid 128, block 256", .stream = 1 + step / 64 % 2};
    if (step > 0) kernel.accesses = {MadeCapture::read(written()), MadeCapture::read(written())};
    if (step > 0 && step % 64 == 0) kernel.dependencies = {capture.next_id() - 1};
    kernel.accesses.push_back(capture.write(tensor(step % slots)));
    capture.add(std::move(kernel));
  }
  capture.save();
}

// Each kernel rewrites one tensor, and the last of a run that goes wrong gives it a NaN.
void make_summarised_run(const std::filesystem::path& path, int64_t events, bool goes_wrong) {
  constexpr Footprint tensor{0, 1024};
  MadeCapture capture(path, tensor.width_bytes, tensor.width_bytes);
  while (capture.next_id() <= events) {
    const EventId id = capture.next_id();
    Event kernel{.name = fmt::format("layer{}", id % 50), .stream = 1};
    kernel.accesses = {capture.write(tensor)};
    kernel.summaries = {{1, 0, tensor.width_bytes, static_cast<uint64_t>(id), Scalar::f32}};
    if (goes_wrong && id == events) {
      kernel.accesses = {capture.write(tensor, 1)};
      kernel.summaries[0].hash = kernel.summaries[0].counts[0] = 1;
      capture.add_onset({{id, 1}, true, 1});
    }
    capture.add(std::move(kernel));
  }
  capture.save();
}

void long_searches(Bench& bench) {
  constexpr int64_t events = 1'000'000;
  const TemporaryPath wrong(".gscap");
  const TemporaryPath right(".other.gscap");
  make_summarised_run(wrong.path, events, true);
  make_summarised_run(right.path, events, false);
  const auto time = [&](const std::string& name, const std::string& line, double goal_ms) {
    const auto search = [&] {
      bench.run("load " + quote(wrong.path.string()));
      if (bench.run(line).at("event") != events) throw std::logic_error("the search went wrong");
    };
    bench.report({name + ", a million events", "ms", bench.time_ms(3, search, 0),
                  Goal::at_most(goal_ms), "with the loading; the last event is the one"});
  };
  time("first NaN", "first --where nan", 1000);
  time("diverge", "diverge " + quote(right.path.string()), 5000);
}

double peak_resident_mib() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kib;
  return kib / 1024;
}

void long_capture(Bench& bench) {
  constexpr int64_t events = 10'000'000;
  const TemporaryPath file(".gscap");
  make_long_run(file.path, events);
  std::ofstream("/proc/self/clear_refs") << 5;  // the peak counts from here
  const auto report = [&](const std::string& name, Spread value, double goal,
                          const std::string& note) {
    bench.report({name + ", 10 million events", "ms", value, Goal::at_most(goal), note});
  };
  report("open to the first picture",
         bench.time_ms(
             1,
             [&] {
               bench.run("load " + quote(file.path.string()));
               bench.frame_ms(1, [](int) { return ""; });
             },
             0),
         3000, "30 million accesses over a pool of 80 GiB");
  int64_t turn = 0;
  const auto seek = [&] {
    bench.run(fmt::format("seek {}\nstats tensor", 2 + ++turn * 6'180'339 % (events - 1)));
  };
  report("a seek", bench.time_ms(15, seek), 100, "and the statistics of a tensor of 1 MiB there");
  const auto trace = [&] {
    bench.run(fmt::format("trace alloc1 --offset {}", ++turn * 997 * slot_bytes % pool_bytes));
  };
  report("a byte's history", bench.time_ms(15, trace), 50, "1,500 accesses, of which it lists 100");
  bench.report({"peak memory, 10 million events", "MiB", Spread::once(peak_resident_mib()),
                Goal::at_most(2048), "of the whole process"});
}

void long_check(Bench& bench) {
  const TemporaryPath file(".gscap");
  make_long_run(file.path, 1'000'000);
  const auto check = [&] {
    bench.run("load " + quote(file.path.string()));
    verify_contents(file.path);
    if (!bench.run("findings").at("findings").empty())
      throw std::logic_error("a correct run has findings");
  };
  bench.report({"check, a million events", "ms", bench.time_ms(3, check, 0), Goal::at_most(5000)});
}

}  // namespace

void add_trace_benchmarks(std::vector<Benchmark>& all) {
  all.push_back({"trace/check", long_check});
  all.push_back({"trace/searches", long_searches});
  all.push_back({"trace/long", long_capture});
}

}  // namespace gridscope
