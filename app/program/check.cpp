// `gridscope check`: the findings of captures, as a compiler prints its warnings.
#include "app/analysis/origins.hpp"
#include "app/analysis/suppressions.hpp"
#include "app/commands/core/verdict.hpp"
#include "app/commands/language/script.hpp"
#include "app/commands/subject.hpp"
#include "app/program/program.hpp"
#include "app/workspace/grids/grid_state.hpp"

namespace gridscope {
namespace {

Suppressions read_suppressions(const std::filesystem::path& path) {
  Suppressions suppressions;
  if (path.empty()) return suppressions;
  Script file(path);
  for (int64_t number = 1; const auto line = file.next_line(); ++number) {
    try {
      suppressions.add_line(number, *line);
    } catch (const Error& error) {
      refuse("{}: {}", file.place(), error.what());
    }
  }
  return suppressions;
}

// All else follows from the trace, but a grid's findings are about the values in its arrays.
void check_user_grids(Workspace& workspace, DeviceChoice device) {
  if (workspace.get<GridState>().grids.empty()) return;
  Engine engine(open_device(device));
  engine.workspace = workspace;
  engine.memory().follow(engine.workspace);
  for (const Subject& subject : all_subjects()) {
    if (subject.follow) subject.follow(engine);
  }
  workspace.edit<GridState>() = engine.workspace.get<GridState>();
}

struct Verdict {
  std::vector<Finding> findings;
  Scope scope;
  int64_t suppressed = 0;
};

Verdict check_capture(const std::string& path, DeviceChoice device, Suppressions& suppressions) {
  Workspace workspace = load_workspace(std::filesystem::absolute(path));
  verify_contents(path);
  check_user_grids(workspace, device);
  Audit audit;
  finish_checking(workspace, audit);
  Verdict verdict{all_findings(workspace), scope_of(workspace)};
  verdict.suppressed = static_cast<int64_t>(std::erase_if(
      verdict.findings, [&](const Finding& one) { return suppressions.cover(workspace, one); }));
  return verdict;
}

void print_verdict(const std::string& path, const Verdict& verdict) {
  for (const Finding& finding : verdict.findings) {
    print_line(fmt::format("{}: {}: {} [{}]", path, name_of(finding.severity),
                           finding_text(finding), finding.kind));
    for (const FindingPlace& one : places_of(finding))
      print_line(fmt::format("{}: note: {}", one.place.file.empty() ? path : place_text(one.place),
                             one.what));
  }
  if (verdict.findings.empty()) print_line(path + ": no findings");
  if (verdict.suppressed != 0)
    print_line(fmt::format("{}: {} suppressed", path, verdict.suppressed));
  for (const std::string& limit : verdict.scope.limits)
    print_line(fmt::format("{}: limit: {}", path, limit));
  print_line(fmt::format("{}: {}", path, scope_sentence(verdict.scope)));
}

}  // namespace

int check_captures(const ProgramOptions& options, const std::vector<std::string>& paths,
                   const std::filesystem::path& suppress) {
  Suppressions suppressions = read_suppressions(suppress);
  int status = 0;
  for (const std::string& path : paths) {
    Json reply;
    try {
      const Verdict verdict = check_capture(path, options.device, suppressions);
      reply = verdict_reply(verdict.findings, verdict.scope);
      reply.update({{"ok", true}, {"suppressed", verdict.suppressed}});
      if (!options.json) print_verdict(path, verdict);
      if (std::ranges::count(verdict.findings, Severity::error, &Finding::severity) != 0)
        status = std::max(status, exit_failed_check);
    } catch (...) {
      const Error error = current_exception_as_error();
      reply = {{"ok", false}, {"error", error.what()}};
      fmt::print(stderr, "{}: {}\n", path, error.what());
      status = std::max(status, exit_status_of(error));
    }
    reply["capture"] = path;
    if (options.json) print_line(json_text(std::move(reply)));
  }
  for (const Suppressions::Rule& rule : suppressions.rules()) {
    if (rule.uses == 0)
      fmt::print(stderr, "{}: the rule in line {} matches no finding\n", suppress.string(),
                 rule.line);
  }
  return status;
}

}  // namespace gridscope
