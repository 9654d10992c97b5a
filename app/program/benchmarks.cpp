// `gridscope bench`: runs the benchmarks, and prints their figures as a table or as JSON.
#include "app/bench/bench.hpp"
#include "app/program/program.hpp"
#include "app/ui/headless_display.hpp"

namespace gridscope {
namespace {

// Each benchmark starts from nothing, so that none inherits another's memory or caches.
std::vector<Figure> measure(const ProgramOptions& options, double copy_gb_per_s,
                            const std::function<void(Bench&)>& benchmark) {
  Engine engine(open_device(options.device));
  HeadlessDisplay display({}, options.interop);
  Interpreter interpreter(engine, &display);
  Bench bench(interpreter, display, copy_gb_per_s);
  benchmark(bench);
  return bench.figures();
}

void measure_copy(Bench& bench) {
  Device& device = bench.device();
  const int64_t size_bytes =
      std::min(int64_t{device.is_cuda() ? 2048 : 256} << 20, device.free_bytes() / 4);
  const Buffer from = device.allocate(size_bytes);
  const Buffer to = device.allocate(size_bytes);
  device.fill(from.data(), 0x5A, size_bytes);
  const Spread time = bench.time_ms(15, [&] { device.copy(to.data(), from.data(), size_bytes); });
  bench.report({"copy, bytes read plus written", "GB/s", time.dividing(2 * size_bytes / 1e6)});
}

std::string rounded(double value) {
  return std::abs(value) >= 1000 ? format_count(std::llround(value)) : fmt::format("{:.3g}", value);
}

std::string row_of(const Figure& figure) {
  const Spread& value = figure.value;
  std::string remark = figure.note;
  if (const auto& goal = figure.goal) {
    remark =
        fmt::format("{} {} {}  {}", goal->is_met_by(value.median) ? "meets" : "MISSES",
                    goal->side == Goal::Side::at_most ? "≤" : "≥", rounded(goal->value), remark);
  }
  const std::string spread =
      value.runs == 1
          ? ""
          : fmt::format("{} to {}, {} runs", rounded(value.least), rounded(value.most), value.runs);
  return fmt::format("  {:<52}{:>11} {:<12} {:<28} {}", figure.name, rounded(value.median),
                     figure.unit, spread, remark);
}

Json json_of(const std::string& benchmark, const Figure& figure) {
  Json json{{"benchmark", benchmark},    {"name", figure.name},
            {"unit", figure.unit},       {"median", figure.value.median},
            {"min", figure.value.least}, {"max", figure.value.most},
            {"runs", figure.value.runs}};
  if (figure.goal) {
    json[figure.goal->side == Goal::Side::at_most ? "at_most" : "at_least"] = figure.goal->value;
    json["met"] = figure.goal->is_met_by(figure.value.median);
  }
  if (!figure.note.empty()) json["note"] = figure.note;
  return json;
}

std::vector<Benchmark> chosen_by(const std::vector<std::string>& filters) {
  std::vector<Benchmark> chosen;
  Words names;
  for (Benchmark& benchmark : all_benchmarks()) {
    names.push_back(benchmark.name);
    const auto is_in_name = [&](const std::string& word) {
      return benchmark.name.find(lower_case(word)) != std::string::npos;
    };
    if (filters.empty() || std::ranges::any_of(filters, is_in_name))
      chosen.push_back(std::move(benchmark));
  }
  if (chosen.empty()) {
    refuse("no benchmark's name contains '{}'; there are: {}", fmt::join(filters, "' or '"),
           fmt::join(names, ", "));
  }
  return chosen;
}

}  // namespace

int run_benchmarks(const ProgramOptions& options, const std::vector<std::string>& filters) {
  const std::vector<Benchmark> benchmarks = chosen_by(filters);
  // With --json the table goes to stderr, as progress.
  const auto say = [&](const std::string& line) {
    options.json ? fmt::print(stderr, "{}\n", line) : print_line(line);
  };
  const std::string device = open_device(options.device)->info().name;
  const Figure copy = measure(options, 0, measure_copy).front();
  say(device + "; medians, with the least and the most");
  say(row_of(copy));

  int status = 0;
  Json figures = Json::array({json_of("device", copy)});
  Json skipped = Json::array();
  for (const Benchmark& benchmark : benchmarks) {
    say(benchmark.name);
    try {
      for (const Figure& figure : measure(options, copy.value.median, benchmark.run)) {
        say(row_of(figure));
        figures.push_back(json_of(benchmark.name, figure));
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::input) status = exit_status_of(error);
      say(fmt::format("  {}: {}", error.kind() == ErrorKind::input ? "skipped" : "failed",
                      error.what()));
      skipped.push_back({{"benchmark", benchmark.name}, {"reason", error.what()}});
    }
  }
  if (options.json) {
    print_line(json_text({{"device", device},
                          {"copy_gb_per_s", copy.value.median},
                          {"figures", std::move(figures)},
                          {"skipped", std::move(skipped)}}));
  }
  return status;
}

}  // namespace gridscope
