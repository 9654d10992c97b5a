// Commands that run and preview memsets, and ask about the state of bytes.
#include "app/commands/memsets/memset_commands.hpp"

#include "app/analysis/byte_history.hpp"
#include "app/commands/memsets/action_arguments.hpp"
#include "app/workspace/memsets/graph_export.hpp"
#include "app/workspace/memsets/graph_run.hpp"
#include "gpu/memset/memset_value.hpp"

namespace gridscope {
namespace {

Json describe_memset(const Workspace& workspace, const MemsetAction& action) {
  const Footprint footprint = action.memset.footprint();
  const Scalar scalar = workspace.arrays.at(action.array).type.scalar();
  return {{"bytes_written", footprint.size_bytes()},
          {"span", footprint.span().size()},
          {"offset", footprint.offset_bytes},
          {"pattern", explain_value(action.memset, scalar)},
          {"word",
           {{"hex", fmt::format("0x{:08X}", filled_value(action.memset, Scalar::u32).bits)},
            {"int", filled_value(action.memset, Scalar::i32)},
            {"float", filled_value(action.memset, Scalar::f32)}}},
          {"findings", brief_findings(review(workspace, action))}};
}

Json memset(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  const MemsetAction action = read_memset(workspace, arguments.text("NAME"), arguments);
  const int64_t stream = arguments.integer_in("--stream", 0, 1023, 0);
  std::vector<EventId> after;
  if (arguments.has("--after")) after = arguments.integers("--after");
  for (const EventId id : after) {
    if (id >= 1 && id <= workspace.present()) continue;
    refuse("--after names event {}, and events run from 1 to {}", id, workspace.present());
  }
  const EventId event = run_memset(engine, action, stream, std::move(after));
  if (workspace.get<MemoryMaps>().draft) workspace.edit<MemoryMaps>().draft->shown = false;
  Json reply = describe_memset(workspace, action);
  reply["event"] = event;
  return reply;
}

Json preview(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  if (arguments.has("--off")) {
    workspace.edit<MemoryMaps>().draft.reset();
    return nullptr;
  }
  const MemsetAction action = read_memset(workspace, arguments.text("NAME"), arguments);
  workspace.edit<MemoryMaps>().draft = {action, arguments.text("--value")};
  const Array& array = workspace.arrays.at(action.array);
  show_memory_map(workspace, array);
  const auto violation = violation_of(action.memset, workspace.allocation_of(array).size_bytes);
  if (violation) {
    return {{"refused", true},
            {"field", violation->field},
            {"rule", violation->message(array.layout.offset_bytes)}};
  }
  Json reply{{"refused", false}};
  reply.update(describe_memset(workspace, action));
  reply["cuda"] = cuda_source(workspace, action);
  return reply;
}

Json coverage(Engine& engine, const Arguments& arguments) {
  const Array& array = engine.workspace.arrays.at(arguments.text("NAME"));
  const ArrayCoverage counts = coverage_of(engine.workspace, array);
  const int64_t first = counts.unwritten.first_byte;
  return {{"written", counts.written_bytes},
          {"unwritten", counts.unwritten.bytes},
          {"unknown", counts.unknown_bytes},
          {"padding", counts.padding_bytes},
          {"padding_written", counts.padding_written_bytes},
          {"first_unwritten", first < 0 ? Json() : Json(first)}};
}

Json trace(Engine& engine, const Arguments& arguments) {
  const Workspace& workspace = engine.workspace;
  const Array& array = workspace.arrays.at(arguments.text("NAME"));
  const Allocation& allocation = workspace.allocation_of(array);
  if (arguments.has("--at") == arguments.has("--offset")) refuse("give one of --at and --offset");
  const int64_t byte = arguments.has("--at")
                           ? array.layout.offset_of(arguments.integers("--at"))
                           : arguments.integer_in("--offset", 0, allocation.size_bytes - 1);
  const std::vector<int64_t> positions = history_of(allocation, byte);
  const auto listed =
      std::min(arguments.integer_in("--count", 0, INT64_MAX, 100), std::ssize(positions));
  Json history = Json::array();
  for (const int64_t position : std::span(positions).last(listed)) {
    const AccessRef access = allocation.accesses[position];
    history.push_back({{"event", access.event->id},
                       {"kind", access.event->kind},
                       {"name", access.event->name},
                       {"access", access->mode},
                       {"certainty", access->certainty}});
  }
  const ByteStory story = story_of(allocation, byte, workspace.cursor, array.from);
  return {{"offset", byte},
          {"element", ElementLocator(array.layout).locate(byte).flat >= 0},
          {"state", story.state},
          {"writer", story.writer == 0 ? Json() : Json(story.writer)},
          {"accesses", positions.size()},
          {"history", std::move(history)}};
}

Json map(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  const Array& array = workspace.arrays.at(arguments.text("NAME"));
  MapSettings& settings = workspace.edit<MemoryMaps>().settings[array.name];
  if (arguments.has("--color")) settings.coloring = arguments.choice<MapColoring>("--color");
  settings.row_bytes =
      arguments.integer_in("--row-bytes", 0, MapSettings::most_row_bytes, settings.row_bytes);
  if (arguments.has("--reveal")) {
    const int64_t last_byte = workspace.allocation_of(array).size_bytes - 1;
    reveal_byte(workspace, array, arguments.integer_in("--reveal", 0, last_byte));
  }
  return {{"color", coloring_of(workspace, array)},
          {"row_bytes", map_grid_of(workspace, array).row_bytes}};
}

}  // namespace

void add_memset_commands(CommandTable& table) {
  table.add(
      {fmt::format("memset NAME --value V {} {} [--stream N] [--after EVENT,...]", memset_flags,
                   call_flags),
       "Runs one graph memset node on NAME, and is refused where CUDA refuses it. The width counts "
       "elements; without it the memset covers the array. The offset is from NAME's start, the "
       "height is 1 and the pitch NAME's unless given. V is a bit pattern, or a typed value such "
       "as -1.5f. `--call` makes it cudaMemset, cudaMemset2D, cudaMemset3D, cuMemsetD16, "
       "cuMemsetD32, "
       "cuMemsetD2D16 or cuMemsetD2D32. `--stream` and `--after` say how it is ordered, for "
       "finding races. Replies `bytes_written`, `span`, `pattern`, `word`, `findings` and `event`.",
       Effect::writes, memset});
  table.add(
      {fmt::format("preview [NAME] [--value V] {} {} [--off]", memset_flags, call_flags),
       "Opens the memset editor, and outlines the memset on the memory map without running it. "
       "Replies `refused`, and then "
       "the `rule` and `field`, or else as `memset` with the `cuda` code that makes the call.",
       Effect::views, preview});
  table.add(
      {"coverage NAME",
       "Counts the array's element bytes that are `written`, `unwritten` and `unknown`, and "
       "as `padding` and `padding_written` the bytes between them, which another array may use. "
       "`first_unwritten` is an offset in the allocation.",
       Effect::reads, coverage});
  table.add({"trace NAME [--at I,J,...] [--offset BYTES] [--count N]",
             "Replies the `state`, last `writer` and `history` of one byte: an element's first, or "
             "one counted from the allocation's start. The history has its last 100 `accesses` "
             "unless told.",
             Effect::reads, trace});
  table.add({"map NAME [--color state|writer|value|field] [--row-bytes BYTES] [--reveal BYTE]",
             "Sets how the array's memory map is coloured, and the length of its rows; 0 is the "
             "array's pitch. `--reveal` shows the map at a byte of the allocation, and selects it.",
             Effect::views, map});
}

}  // namespace gridscope
