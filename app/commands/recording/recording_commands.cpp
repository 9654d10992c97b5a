// first, call, writer and refresh.
#include "app/commands/recording/recording_commands.hpp"

#include "app/workspace/recording/live.hpp"

namespace gridscope {
namespace {

Json call(Engine& engine, const Arguments& arguments) {
  const Workspace& workspace = engine.workspace;
  if (workspace.events.empty()) refuse("there are no events yet");
  return describe_call(workspace, arguments.integer_in("EVENT", 1, workspace.present(),
                                                       std::max<EventId>(workspace.cursor, 1)));
}

Json writer(Engine& engine, const Arguments& arguments) {
  const Array& array = engine.workspace.arrays.at(arguments.text("NAME"));
  return describe_writer(engine.workspace, array.allocation,
                         array.layout.offset_of(arguments.integers("--at")));
}

Json first(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  const Array array = workspace.arrays.at(arguments.text("NAME"));
  const auto symptom = arguments.choice<Symptom>("--where");
  const FirstMatch match = find_first(engine, array, symptom,
                                      arguments.integer_in("--after", 0, workspace.present(), 0));
  workspace.edit<LastSearch>() = {array.name, symptom, match};
  Json reply{{"event", nullptr}, {"unknown", match.unknown_events}};
  if (match.event == 0) return reply;
  workspace.cursor = match.event;
  workspace.playing = false;
  workspace.selection = {array.name, match.flat, array.layout.offset_of_flat(match.flat)};
  reply.update({{"event", match.event},
                {"name", workspace.event(match.event)->name},
                {"index", array.layout.index_of_flat(match.flat)},
                {"count", match.count}});
  return reply;
}

Json refresh(Engine& engine, const Arguments& /*arguments*/) {
  const LiveFeed& feed = engine.part<LiveFeed>();
  const bool is_live = feed.take && take_in(engine.workspace, feed.take());
  return {{"live", is_live}, {"events", engine.workspace.present()}};
}

}  // namespace

void add_recording_commands(CommandTable& table) {
  table.add(
      {"first NAME --where nan|inf|changed [--after EVENT]",
       "Finds the first event that gives the array a NaN, an infinity or another value, seeks "
       "to it and selects the element. Replies the `event` (null if there is none), its "
       "`name`, the element's `index`, the `count` of such elements, and how many of the "
       "events searched left `unknown` contents.",
       Effect::travels, first});
  table.add({"call [EVENT]",
             "Replies what a recording knows of an event, the cursor's unless told: the `caller`, "
             "whether its `footprint` is exact, inferred or unknown, the arrays that it is known "
             "to touch as `reads` and `writes`, and a kernel's `function`, "
             "`grid`, `block` and `arguments`, with the arrays that they point to.",
             Effect::reads, call});
  table.add({"writer NAME --at I,J,...",
             "Replies the `event` that last wrote an element's first byte, or null; and, if the "
             "recording watched that byte, the `block` and `thread`, x first.",
             Effect::reads, writer});
  table.add(
      {"refresh",
       "Takes in the new events of `gridscope record --live`; its window does this by itself. "
       "Replies `events`, and `live`, which is false in any other workspace and once a command "
       "has added an event.",
       Effect::travels, refresh});
}

}  // namespace gridscope
