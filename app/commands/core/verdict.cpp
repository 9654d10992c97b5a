#include "app/commands/core/verdict.hpp"

#include "app/analysis/origins.hpp"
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

Json place_reply(const SourcePlace& place) {
  return place.file.empty() ? Json() : Json{{"file", place.file}, {"line", place.line}};
}

std::vector<FindingPlace> places_of(const Finding& finding) {
  std::string access = "the kernel's access";
  if (finding.block && finding.thread)
    access += fmt::format(", by thread ({}) of block ({})", fmt::join(*finding.thread, ", "),
                          fmt::join(*finding.block, ", "));
  std::vector<FindingPlace> places{
      {finding.kernel_source, access, finding.event},
      {finding.source, fmt::format("the call of event {}", finding.event), finding.event},
      {finding.other_source, fmt::format("the call of event {}", finding.other_event),
       finding.other_event}};
  std::erase_if(places, [&](const FindingPlace& one) {
    return one.place.file.empty() && !(one.what == access && finding.block);
  });
  return places;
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
    entry["source"] = place_reply(is_users_file(finding.kernel_source.file) ? finding.kernel_source
                                                                            : finding.source);
    if (!finding.source.file.empty()) entry["call_source"] = place_reply(finding.source);
    if (!finding.kernel_source.file.empty())
      entry["kernel_source"] = place_reply(finding.kernel_source);
    if (!finding.other_source.file.empty())
      entry["other_source"] = place_reply(finding.other_source);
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
