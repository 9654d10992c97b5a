// Commands that list events and move through time.
#include "app/analysis/event_index.hpp"
#include "app/commands/core/core_commands.hpp"
#include "app/commands/interpreter.hpp"

namespace gridscope {
namespace {

Json describe_event(const Event& event) {
  Json json{{"id", event.id},         {"kind", event.kind},
            {"name", event.name},     {"detail", event.detail},
            {"stream", event.stream}, {"dependencies", event.dependencies}};
  if (event.waits_as != 0) json["waits_as"] = event.waits_as;
  if (!event.op.empty()) json["op"] = event.op;
  if (!event.ranges.empty()) json["ranges"] = event.ranges;
  return json;
}

EventFilter filter_from(const Arguments& arguments) {
  EventFilter filter{.text = arguments.text("--match", ""), .array = arguments.text("--array", "")};
  if (arguments.has("--kind")) filter.kind = arguments.choice<EventKind>("--kind");
  if (arguments.has("--stream")) filter.stream = arguments.integer("--stream");
  return filter;
}

Json events(Engine& engine, const Arguments& arguments) {
  const Workspace& workspace = engine.workspace;
  const EventId first = arguments.integer_in("--from", 1, workspace.present() + 1, 1);
  const int64_t count = arguments.integer_in("--count", 0, INT64_MAX, workspace.present());
  Json all = Json::array();
  if (const EventFilter filter = filter_from(arguments); !filter.empty()) {
    auto& index = engine.part<EventIndex>();
    index.advance(workspace);
    const std::vector<uint32_t> found = index.matching(workspace, filter);
    for (auto id = std::ranges::lower_bound(found, first);
         id != found.end() && std::ssize(all) < count; ++id) {
      stop_if_cancelled();
      all.push_back(describe_event(*workspace.event(*id)));
    }
    return {{"events", std::move(all)}, {"cursor", workspace.cursor}, {"matches", found.size()}};
  }
  for (EventId id = first; id <= workspace.present() && id - first < count; ++id) {
    stop_if_cancelled();
    all.push_back(describe_event(*workspace.event(id)));
  }
  return {{"events", std::move(all)}, {"cursor", workspace.cursor}};
}

EventId event_to_seek(const Workspace& workspace, const Arguments& arguments) {
  const std::string& text = arguments.text("EVENT");
  if (lower_case(text) == "end") return workspace.present();
  if (!text.starts_with('+') && !text.starts_with('-')) {
    return arguments.integer_in("EVENT", 1, workspace.present());
  }
  const int64_t steps = arguments.integer("EVENT");
  if (steps < 1 - workspace.cursor || steps > workspace.present() - workspace.cursor) {
    refuse("the cursor is at event {} of {}, so it can move from {} to +{}, and not by {}",
           workspace.cursor, workspace.present(), 1 - workspace.cursor,
           workspace.present() - workspace.cursor, text);
  }
  return workspace.cursor + steps;
}

Json seek(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  if (workspace.events.empty()) refuse("there are no events yet");
  workspace.cursor = event_to_seek(workspace, arguments);
  workspace.playing = false;
  return describe_event(*workspace.event(workspace.cursor));
}

Json history(Engine& engine, const Arguments& arguments) {
  History& history = engine.history();
  if (engine.part<Consent>().is_in_lesson() &&
      (arguments.has("--budget") || arguments.has("--snapshot-budget"))) {
    refuse("a lesson leaves history's budgets alone, since Undo relies on them");
  }
  const int64_t budget = arguments.integer_in("--budget", 0, INT64_MAX, history.budget_bytes());
  const int64_t snapshot_budget =
      arguments.integer_in("--snapshot-budget", 0, INT64_MAX, history.snapshot_budget_bytes());
  history.set_budgets(budget, snapshot_budget);
  return {{"bytes", history.used_bytes()},
          {"budget", budget},
          {"snapshot_bytes", history.snapshot_bytes()},
          {"snapshot_budget", snapshot_budget},
          {"dropped", history.losses()}};
}

}  // namespace

void add_timeline_commands(CommandTable& table, Interpreter& interpreter) {
  table.add(
      {"events [--from EVENT] [--count N] [--match TEXT] [--array NAME] [--kind K] [--stream N]",
       "Replies `events`, each with `id`, `kind` and `name`, and the `cursor`. A recording adds a "
       "framework's `op` and NVTX's `ranges`. The last four flags filter: every word of TEXT must "
       "be in the "
       "name, detail, operation or ranges, in any letter case. `matches` then counts all that "
       "pass.",
       Effect::reads, events});
  table.add(
      {"seek EVENT",
       "Shows memory as it was after an event; `end` is the present, and +N and -N count from "
       "the cursor. A command that writes goes back to the present first.",
       Effect::travels, seek});
  table.add({"undo", "Takes back the last change, up to 200. Replies the `command`.",
             Effect::travels,
             [&](Engine&, const Arguments&) { return Json{{"command", interpreter.undo()}}; }});
  table.add({"redo", "Makes again what `undo` took back. Replies the `command`.", Effect::travels,
             [&](Engine&, const Arguments&) { return Json{{"command", interpreter.redo()}}; }});
  table.add({"history [--budget BYTES] [--snapshot-budget BYTES]",
             "Replies, and sets, how much history may hold: compressed contents on the host, and "
             "the simulation's snapshots on the device.",
             Effect::views, history});
}

}  // namespace gridscope
