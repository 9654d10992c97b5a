// Commands that describe types, and make arrays and views of them.
#include "app/commands/core/array_making.hpp"
#include "app/commands/core/core_commands.hpp"
#include "app/workspace/element.hpp"

namespace gridscope {
namespace {

Json describe_type(const Type& type) {
  Json reply{{"type", type.name()}, {"size", type.size_bytes()}, {"align", type.align_bytes()}};
  for (const Field& field : type.fields()) {
    reply["fields"].push_back({{"name", field.name},
                               {"offset", field.offset_bytes},
                               {"size", field.size_bytes()},
                               {"type", field.type.name()}});
  }
  return reply;
}

// Where the first `size_bytes` of these rows lie.
std::vector<Footprint> written_by_values(const Footprint& rows, int64_t size_bytes) {
  std::vector<Footprint> parts;
  const int64_t whole_rows = size_bytes / rows.width_bytes;
  if (whole_rows > 0) {
    parts.push_back(
        {.width_bytes = rows.width_bytes, .rows = whole_rows, .pitch_bytes = rows.pitch_bytes});
  }
  if (const int64_t rest = size_bytes % rows.width_bytes; rest > 0) {
    parts.push_back({.offset_bytes = whole_rows * rows.pitch_bytes, .width_bytes = rest});
  }
  return parts;
}

void upload_values(Engine& engine, const Array& array, const std::vector<std::byte>& bytes) {
  if (bytes.empty()) return;
  Event event{.kind = EventKind::copy,
              .name = "values of " + array.name,
              .detail = format_count(std::ssize(bytes)) + " bytes from the host"};
  const std::vector<Footprint> parts =
      written_by_values(rows_of(array, engine.workspace.allocation_of(array)), std::ssize(bytes));
  for (const Footprint& part : parts) event.accesses.push_back({array.allocation, part});
  std::byte* to = engine.view(array).allocation;
  engine.record(std::move(event), [&] {
    const std::byte* from = bytes.data();
    for (const Footprint& part : parts) {
      engine.device().upload(to, part, from);
      from += part.size_bytes();
    }
  });
}

Json allocate(Engine& engine, const Arguments& arguments) {
  Array array{.name = arguments.text("NAME"), .type = Type::parse(arguments.text("--type"))};
  array.layout = layout_from(arguments, array.type);
  const Words values = arguments.has("--values") ? arguments.list("--values") : Words{};
  const int64_t room = array.layout.count() * array.type.lane_count();
  if (std::ssize(values) > room) {
    refuse("--values has {} scalars, and {} of shape [{}] holds {}", values.size(),
           array.type.name(), fmt::join(array.layout.shape(), ", "), room);
  }
  const std::vector<std::byte> bytes = encode_scalars(array.type, values);
  array = allocate_array(engine, array, arguments.text("--pitch", ""));
  upload_values(engine, array, bytes);
  return describe_array(engine.workspace, array);
}

Json view(Engine& engine, const Arguments& arguments) {
  Workspace& workspace = engine.workspace;
  const Array& base = workspace.arrays.at(arguments.text("--of"));
  Array array{.name = arguments.text("NEW"),
              .allocation = base.allocation,
              .type = Type::parse(arguments.text("--type")),
              .from = base.from,
              .until = base.until};
  check_new_name(workspace, array.name);
  array.layout = layout_from(arguments, array.type, base.layout.offset_bytes);
  check_fits(array, workspace.allocation_of(base).size_bytes);
  workspace.arrays.put(array);
  return describe_array(workspace, array);
}

}  // namespace

void add_allocation_commands(CommandTable& table) {
  table.add({"layout TYPE",
             "Lays a type out as CUDA does. Replies `size` and `align`, and for a struct `fields`.",
             Effect::reads, [](Engine&, const Arguments& arguments) {
               return describe_type(Type::parse(arguments.text("TYPE")));
             }});
  table.add({"alloc NAME --type T --shape S [--pitch BYTES|auto] [--values V,...]",
             "Makes an array, dense unless a pitch is given; `auto` asks cudaMallocPitch. Values "
             "are scalars in logical order. Bytes not given are 0xCD and count as never written. "
             "Replies as `info`.",
             Effect::writes, allocate});
  table.add({"view NEW --of NAME --type T --shape S [--strides S] [--offset BYTES]",
             "Reads NAME's allocation another way. The offset counts from NAME's start. Replies as "
             "`info`.",
             Effect::edits, view});
  table.add({"info NAME",
             "Replies an array's `type`, `shape`, `strides`, `offset`, `pitch` and "
             "`allocation_bytes`; the first and last events of its life as `from` and `until`; and "
             "whether its type is "
             "`inferred`. A recording may add a `title`, and for a tensor its pool's `block_bytes` "
             "and `stream`.",
             Effect::reads, [](Engine& engine, const Arguments& arguments) {
               return describe_array(engine.workspace,
                                     engine.workspace.arrays.at(arguments.text("NAME")));
             }});
}

}  // namespace gridscope
