// call, writer and refresh.
#include "app/commands/recording/recording_commands.hpp"

#include "app/commands/core/verdict.hpp"
#include "app/workspace/arrays/appearance.hpp"
#include "app/workspace/recording/live.hpp"
#include "app/workspace/recording/writer_map.hpp"

namespace gridscope {
namespace {

Json call(Engine& engine, const Arguments& arguments) {
  const Workspace& workspace = engine.workspace;
  if (workspace.events.empty()) refuse("there are no events yet");
  const EventId event =
      arguments.integer_in("EVENT", 1, workspace.present(), std::max<EventId>(workspace.cursor, 1));
  Json reply = describe_call(workspace, event);
  if (!arguments.has("--block")) return reply;
  const CallRef call = workspace.call_of(*workspace.event(event));
  if (!call || !call->launch) refuse("event {} is no recorded kernel, so it has no blocks", event);
  if (call->launch->blocks.empty()) {
    refuse(
        "the blocks of event {} were not followed; for a launch of up to 16,384 outside a graph, "
        "run: {}",
        event, record_again(workspace.recording, fmt::format("--events {0}:{0}", event)));
  }
  Index at = arguments.integers("--block");
  at.resize(std::max<std::size_t>(at.size(), 3));
  std::ranges::reverse(at);
  const auto [x, y, z] = call->launch->grid;
  reply.update(describe_block(workspace, event, Layout::dense(1, Index{z, y, x}).flat_of(at)));
  return reply;
}

Json writer(Engine& engine, const Arguments& arguments) {
  const Array& array = engine.workspace.arrays.at(arguments.text("NAME"));
  return describe_writer(engine.workspace, array,
                         array.layout.offset_of(arguments.integers("--at")));
}

Json writers(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  const Array array = workspace.arrays.at(arguments.text("NAME"));
  const auto kind = arguments.choice<WriterKind>("--by");
  if (workspace.recording.program.empty()) refuse("only a recording knows who wrote an element");
  const WriterMap map = add_writer_map(workspace, array, kind);
  if (map.known == 0) {
    refuse("no {} is known to have written {} by event {}; {}", name_of(kind), array.name,
           workspace.cursor,
           kind == WriterKind::line
               ? "kernels get their lines from -lineinfo"
               : "run: " + record_again(workspace.recording, "--watch " + quote(array.name)));
  }
  Appearance look = appearance_of(workspace, workspace.arrays.at(map.name));
  if (const Appearance own = appearance_of(workspace, array); !own.rgb) look.slicing = own.slicing;
  look.colormap = kind == WriterKind::thread ? Colormap::viridis : Colormap::labels;
  ArrayState& state = workspace.edit<ArrayState>();
  state.appearances[map.name] = look;
  Json reply{{"name", map.name}, {"known", map.known}};
  for (const auto& [value, place] : map.lines) {
    reply["lines"].push_back({{"value", value}, {"source", place_reply(place)}});
    workspace.edit<LabelNames>().by_array[map.name][value] = place_text(place);
  }
  workspace.panes = {Pane{array.name, "array"}, Pane{map.name, "array"}};
  workspace.panes_linked = true;
  return reply;
}

Json refresh(Engine& engine, const Arguments& /*arguments*/) {
  const LiveFeed& feed = engine.part<LiveFeed>();
  const bool is_live = feed.take && take_in(engine.workspace, feed.take());
  return {{"live", is_live}, {"events", engine.workspace.present()}};
}

}  // namespace

void add_recording_commands(CommandTable& table) {
  add_cause_commands(table);
  table.add(
      {"call [EVENT] [--block X,Y,Z]",
       "Replies what a recording knows of an event, the cursor's unless told: its `stack`, "
       "innermost first, "
       "the `source` line in the user's own code, a framework's `op`, the `caller`, "
       "whether its `footprint` is exact, inferred or unknown, and as `reads` and `writes` the "
       "arrays, alive then, that it is known "
       "to touch, with their `type` and the `widths` of its accesses. A kernel adds `function`, "
       "`grid`, `block`, `arguments`, with the arrays that they point to, and the lines of its "
       "`stores`. "
       "With --block it adds that block's `block_reads` and `block_writes`.",
       Effect::reads, call});
  table.add({"writer NAME --at I,J,...",
             "Replies the `event` that last wrote an element's first byte, or null, and the "
             "`source` line of the store. Where the "
             "recording knows them, it adds the `block` and `thread`, x first, and that block's "
             "`block_reads` and "
             "`block_writes`. `advice` says how to get what is missing.",
             Effect::reads, writer});
  table.add(
      {"writers NAME --by block|thread|line",
       "Makes an array of the block, thread or source line that last wrote each element, as "
       "of the cursor, and shows it beside NAME. Blocks and threads are numbered x first, and "
       "-1 is unknown. Replies its `name`, how many elements are `known`, and which `lines` "
       "its values stand for. Threads need `record --watch NAME`.",
       Effect::edits, writers});
  table.add(
      {"refresh",
       "Takes in the new events of `gridscope record --live`; its window does this by itself. "
       "Replies `events`, and `live`, which is false in any other workspace and once a command "
       "has added an event.",
       Effect::travels, refresh});
}

}  // namespace gridscope
