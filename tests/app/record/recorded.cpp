#include "tests/app/record/recorded.hpp"

#include "app/files/assets.hpp"

namespace gridscope {

namespace fs = std::filesystem;

Outcome Recorded::record(const std::string& name, const std::string& arguments) {
  return shell(fmt::format("cp {}/*.py . && PYTHONPATH={} gridscope record -o {}.gscap {}",
                           quote(asset_path("examples").string()),
                           quote(asset_path("python").string()), name, arguments));
}

void Recorded::open(const std::string& name, const std::string& arguments, int status) {
  const std::string file = name + ".gscap";
  if (is_fresh()) {
    const Outcome outcome = record(name, arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    output = outcome.out;
    if (const char* kept = std::getenv("GRIDSCOPE_KEEP_CAPTURES")) {
      fs::copy_file(folder.path() / file, fs::path(kept) / file,
                    fs::copy_options::overwrite_existing);
    }
  } else {
    fs::copy_file(fixture_path("captures/" + file), folder.path() / file);
  }
  run("load " + file);
}

bool Recorded::has_module(const std::string& module) {
  return shell(fmt::format("python3 -c 'import importlib.util as u; exit(not u.find_spec(\"{}\"))'",
                           module))
             .status == 0;
}

bool Recorded::has_limit(std::string_view words) {
  return json_text(run("findings")["limits"]).find(words) != std::string::npos;
}

Json Recorded::value(const std::string& name, const std::string& index) {
  const Json element = run(fmt::format("get {} --at {}", quote(name), index));
  if (element["unknown"]) return "unknown";
  return element["written"] ? element["value"][0] : "unwritten";
}

std::vector<Json> Recorded::calls_of(const std::string& name) {
  std::vector<Json> calls;
  for (EventId id = 1; id <= workspace().present(); ++id) {
    if (workspace().event(id)->name == name) calls.push_back(run(fmt::format("call {}", id)));
  }
  return calls;
}

Words Recorded::kinds_of(const std::string& severity) {
  Words kinds;
  const Json reply = run("findings");
  for (const Json& finding : reply["findings"]) {
    if (finding["severity"] == severity) kinds.push_back(finding["kind"]);
  }
  return kinds;
}

Json Recorded::finding(const std::string& kind, int position) {
  const Json reply = run("findings");
  for (const Json& one : reply["findings"]) {
    if (one["kind"] == kind && position-- == 0) return one;
  }
  return nullptr;
}

std::string Recorded::line_at(const Json& place) {
  const auto& sources = workspace().recording.sources;
  if (place.is_null() || !sources || !sources->contains(place["file"])) return "no line";
  const std::string line = sources->at(place["file"]).at(place["line"]);
  return line.substr(line.find_first_not_of(' '));
}

testing::AssertionResult Recorded::says(std::string_view part) {
  const std::string findings = json_text(run("findings"));
  if (findings.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in " << findings;
}

}  // namespace gridscope
