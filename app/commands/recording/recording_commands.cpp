// call, writer and refresh.
#include "app/commands/recording/recording_commands.hpp"

#include "app/workspace/recording/live.hpp"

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
      {"refresh",
       "Takes in the new events of `gridscope record --live`; its window does this by itself. "
       "Replies `events`, and `live`, which is false in any other workspace and once a command "
       "has added an event.",
       Effect::travels, refresh});
}

}  // namespace gridscope
