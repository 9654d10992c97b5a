// The findings that follow from the timeline, kept where the window can read them.
#include "app/analysis/audit.hpp"
#include "app/commands/core/core_commands.hpp"

namespace gridscope {
namespace {

struct TimelineFindings {
  std::vector<Finding> all;
};

bool publish(Workspace& workspace, const std::vector<Finding>& found) {
  const bool differs = found != workspace.get<TimelineFindings>().all;
  if (differs) workspace.edit<TimelineFindings>().all = found;
  return differs;
}

// A long capture opens at once, and says that it has yet to be checked.
void follow_timeline(Engine& engine) {
  constexpr int64_t most_checked_unasked = 250'000;
  auto& audit = engine.part<Audit>();
  Workspace& workspace = engine.workspace;
  const int64_t backlog = audit.backlog(workspace);
  publish(workspace,
          backlog <= most_checked_unasked
              ? audit.findings(workspace)
              : std::vector<Finding>{
                    {.kind = pending_check,
                     .message = fmt::format("{} events have yet to be checked for races and "
                                            "uninitialised reads. `findings` checks them.",
                                            format_count(backlog))}});
}

}  // namespace

void finish_checking(Engine& engine) {
  if (publish(engine.workspace, engine.part<Audit>().findings(engine.workspace)))
    ++engine.workspace.findings_revision;
}

Subject timeline_subject() {
  return {
      .key = "timeline",
      .findings = [](const Workspace& workspace) { return workspace.get<TimelineFindings>().all; },
      .follow = follow_timeline};
}

}  // namespace gridscope
