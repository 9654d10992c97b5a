#include "app/commands/core/verdict.hpp"

#include "app/commands/core/core_commands.hpp"

namespace gridscope {
namespace {

// The findings that follow from the timeline, kept where the window can read them.
struct TimelineFindings {
  std::vector<Finding> all;
  Scope scope;

  bool operator==(const TimelineFindings&) const = default;
};

TimelineFindings audited(const Workspace& workspace, Audit& audit) {
  TimelineFindings found{audit.findings(workspace)};
  found.scope = audit.scope(workspace);
  return found;
}

bool publish(Workspace& workspace, TimelineFindings found) {
  const bool differs = found != workspace.get<TimelineFindings>();
  if (differs) workspace.edit<TimelineFindings>() = std::move(found);
  return differs;
}

// A long capture opens at once, and says that it has yet to be checked.
void follow_timeline(Engine& engine) {
  constexpr int64_t most_checked_unasked = 250'000;
  auto& audit = engine.part<Audit>();
  Workspace& workspace = engine.workspace;
  const int64_t backlog = audit.backlog(workspace);
  if (backlog <= most_checked_unasked) {
    publish(workspace, audited(workspace, audit));
    return;
  }
  const Finding pending{.kind = pending_check,
                        .message = fmt::format("{} events have yet to be checked for races and "
                                               "uninitialised reads. `findings` checks them.",
                                               format_count(backlog))};
  publish(workspace, {{pending}});
}

}  // namespace

void finish_checking(Workspace& workspace, Audit& audit) {
  if (publish(workspace, audited(workspace, audit))) ++workspace.findings_revision;
}

const Scope& scope_of(const Workspace& workspace) {
  return workspace.get<TimelineFindings>().scope;
}

std::string scope_sentence(const Scope& scope) {
  return fmt::format("Checked {} of {} kernel{}.", format_count(scope.checked),
                     format_count(scope.kernels), scope.kernels == 1 ? "" : "s");
}

std::string finding_text(const Finding& finding) {
  if (finding.count == 1) return finding.message;
  return fmt::format("{} This place in the program does so {} times.", finding.message,
                     format_count(finding.count));
}

Json verdict_reply(std::span<const Finding> findings, const Scope& scope) {
  Json all = Json::array();
  for (const Finding& finding : findings) {
    Json entry{{"kind", finding.kind},
               {"severity", finding.severity},
               {"message", finding.message},
               {"count", finding.count}};
    if (!finding.subject.empty()) entry["subject"] = finding.subject;
    if (finding.offset_bytes >= 0) entry["offset"] = finding.offset_bytes;
    if (finding.event != 0) entry["event"] = finding.event;
    if (finding.other_event != 0) entry["other_event"] = finding.other_event;
    if (finding.block) entry["block"] = *finding.block;
    if (finding.thread) entry["thread"] = *finding.thread;
    all.push_back(std::move(entry));
  }
  return {{"findings", std::move(all)},
          {"kernels", scope.kernels},
          {"checked", scope.checked},
          {"limits", scope.limits}};
}

Subject timeline_subject() {
  return {
      .key = "timeline",
      .findings = [](const Workspace& workspace) { return workspace.get<TimelineFindings>().all; },
      .follow = follow_timeline};
}

}  // namespace gridscope
