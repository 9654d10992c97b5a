// Commands that read, write and select single elements and bytes.
#include "app/commands/core/array_making.hpp"
#include "app/commands/core/core_commands.hpp"
#include "app/workspace/element.hpp"
#include "app/workspace/known_part.hpp"

namespace gridscope {
namespace {

constexpr int64_t max_reply_bytes = 64 << 20;

// An array of rank 0 needs no index.
int64_t flat_from(const Arguments& arguments, const Array& array) {
  if (array.layout.rank == 0 && !arguments.has("--at")) return 0;
  return array.layout.flat_of(arguments.integers("--at"));
}

Json describe_element(Engine& engine, const Array& array, int64_t flat) {
  const Element element = read_element(engine, array, flat);
  return {{"index", element.index},
          {"value", element.lanes},
          {"offset", element.offset_bytes},
          {"hex", format_hex(element.bytes)},
          {"written", element.written},
          {"unknown", element.is_unknown},
          {"writer", element.writer ? Json(element.writer->id) : Json()},
          {"writer_name", element.writer ? Json(element.writer->name) : Json()}};
}

Json get(Engine& engine, const Arguments& arguments) {
  const Array& array = engine.workspace.arrays.at(arguments.text("NAME"));
  return describe_element(engine, array, flat_from(arguments, array));
}

Json set(Engine& engine, const Arguments& arguments) {
  const Array array = engine.workspace.arrays.at(arguments.text("NAME"));
  check_writable(engine.workspace, array);
  const int64_t flat = flat_from(arguments, array);
  const Words values = arguments.list("--value");
  if (std::ssize(values) != array.type.lane_count()) {
    refuse("--value has {} scalars, and a {} has {}", values.size(), array.type.name(),
           array.type.lane_count());
  }
  const std::vector<std::byte> bytes = encode_scalars(array.type, values);
  const Footprint where{array.layout.offset_of_flat(flat), array.type.size_bytes()};
  std::byte* to = engine.unloaded_view(array).allocation;
  engine.record({.kind = EventKind::copy,
                 .name = fmt::format("set {}[{}]", array.name,
                                     fmt::join(array.layout.index_of_flat(flat), ", ")),
                 .detail = arguments.text("--value"),
                 .accesses = {{array.allocation, where}}},
                [&] { engine.device().upload(to, where, bytes.data()); });
  return describe_element(engine, array, flat);
}

Json bytes(Engine& engine, const Arguments& arguments) {
  const Array& array = engine.workspace.arrays.at(arguments.text("NAME"));
  const ArrayView view = engine.unloaded_view(array);
  const int64_t offset = arguments.integer_in("--offset", 0, view.allocation_bytes, 0);
  const int64_t left = view.allocation_bytes - offset;
  const int64_t count = arguments.integer("--count", left);
  if (count < 0 || count > left) {
    refuse("--count is {}, and the allocation of {} bytes has {} from offset {} on", count,
           view.allocation_bytes, left, offset);
  }
  if (count > max_reply_bytes) {
    refuse("{} bytes are more than the {} of one reply; give a smaller --count, or use `export`",
           format_count(count), format_bytes(max_reply_bytes));
  }
  Json reply{{"offset", offset},
             {"count", count},
             {"hex", format_hex(engine.read(array, {offset, offset + count}))}};
  const Workspace& workspace = engine.workspace;
  const Array asked{.allocation = array.allocation,
                    .layout = Layout::strided(1, Index{count}, Index{1}, offset)};
  if (const int64_t unknown = uncaptured_bytes(workspace, asked, workspace.cursor); unknown != 0) {
    reply["unknown_bytes"] = unknown;
  }
  return reply;
}

Json select(Engine& engine, const Arguments& arguments) {
  Selection& selection = engine.workspace.selection;
  selection = {};
  if (!arguments.has("NAME")) return nullptr;
  const Array& array = engine.workspace.arrays.at(arguments.text("NAME"));
  selection.array = array.name;
  if (arguments.has("--offset")) {
    if (arguments.has("--at")) refuse("give --at or --offset, not both");
    selection.offset_bytes =
        arguments.integer_in("--offset", 0, engine.workspace.allocation_of(array).size_bytes - 1);
    selection.flat = ElementLocator(array.layout).locate(selection.offset_bytes).flat;
  } else {
    selection.flat = flat_from(arguments, array);
    selection.offset_bytes = array.layout.offset_of_flat(selection.flat);
  }
  if (selection.flat < 0) return {{"index", nullptr}, {"offset", selection.offset_bytes}};
  return describe_element(engine, array, selection.flat);
}

}  // namespace

void add_element_commands(CommandTable& table) {
  table.add({"get NAME [--at I,J,...]",
             "Reads one element. Replies `value` (a list of lanes), `offset` in the allocation, "
             "`hex`, `written`, and `writer`: the id of the event that wrote it last, or null.",
             Effect::reads, get});
  table.add({"set NAME [--at I,J,...] --value V,...",
             "Writes one element, as a copy from the host. Replies as `get`.", Effect::writes,
             set});
  table.add({"bytes NAME [--offset BYTES] [--count N]",
             "Replies `hex`: bytes of NAME's allocation, counted from its start, up to 64 MiB.",
             Effect::reads, bytes});
  table.add({"select [NAME] [--at I,J,...] [--offset BYTES]",
             "Selects an element, or a byte of the allocation, for the inspector; without a name, "
             "nothing. Replies as `get`, with a null `index` for padding.",
             Effect::views, select});
}

}  // namespace gridscope
