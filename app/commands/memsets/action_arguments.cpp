#include "app/commands/memsets/action_arguments.hpp"

#include "app/analysis/byte_history.hpp"
#include "gpu/memset/memset_value.hpp"

namespace gridscope {
namespace {

int64_t offset_in(const Array& array, const Arguments& arguments, std::string_view flag,
                  int64_t fallback_bytes) {
  if (!arguments.has(flag)) return fallback_bytes;
  return checked_add(array.layout.offset_bytes, arguments.integer(flag), flag);
}

void read_fields(Memset& memset, const Array& array, const Arguments& arguments) {
  memset.offset_bytes = offset_in(array, arguments, "--offset", memset.offset_bytes);
  memset.element_bytes = arguments.integer("--element-size", memset.element_bytes);
  memset.width = arguments.integer("--width", memset.width);
  memset.height = arguments.integer("--height", memset.height);
  memset.pitch_bytes = arguments.integer("--pitch", memset.pitch_bytes);
  if (!arguments.has("--value")) return;
  memset.value =
      parse_memset_value(arguments.text("--value"), memset.element_bytes, array.type.scalar());
}

void read_fields(CopyAction& copy, const Workspace& workspace, const Arguments& arguments) {
  copy.source.offset_bytes = offset_in(workspace.arrays.at(copy.from), arguments, "--from-offset",
                                       copy.source.offset_bytes);
  copy.destination.offset_bytes = offset_in(workspace.arrays.at(copy.to), arguments, "--to-offset",
                                            copy.destination.offset_bytes);
  for (Footprint* side : {&copy.source, &copy.destination}) {
    side->width_bytes = arguments.integer("--width", side->width_bytes);
    side->rows = arguments.integer("--height", side->rows);
  }
}

// The array as equally spaced rows without gaps in them, which is all that one memset or copy
// takes.
Footprint whole_of(const Target& target) {
  const Rows rows = target.rows();
  const Layout& layout = target.array.layout;
  if (layout.count() == 0) refuse("'{}' has no elements to write or copy", target.name);
  const Footprint whole{layout.span().begin, rows.width_bytes, rows.count, rows.pitch_bytes};
  if (rows.pitch_bytes < rows.width_bytes || whole.span() != layout.span() ||
      whole.size_bytes() != layout.count() * layout.element_bytes) {
    refuse("'{}' is not a block of equally spaced rows, so no one call covers it; give --width",
           target.name);
  }
  return whole;
}

void cover_whole(Memset& memset, const Target& target) {
  Footprint whole = whole_of(target);
  if (form_of(memset.call).dimensions == 1) whole = footprint_of(whole.span());
  const int64_t size = std::max<int64_t>(memset.element_bytes, 1);
  if (whole.width_bytes % size != 0) {
    refuse(
        "a row of '{}' has {} bytes, which is no whole number of {}-byte elements; give a "
        "smaller --element-size, or a --width",
        target.name, whole.width_bytes, size);
  }
  memset.offset_bytes = whole.offset_bytes;
  memset.width = whole.width_bytes / size;
  memset.height = whole.rows;
}

void allow_only(const Arguments& arguments, EventKind kind, const Words& allowed) {
  for (const std::string_view flag :
       {"--value", "--element-size", "--width", "--height", "--pitch", "--offset", "--from-offset",
        "--to-offset", "--op", "--in", "--out"}) {
    if (!arguments.has(flag) || std::ranges::count(allowed, flag) != 0) continue;
    refuse("a {} node has no {}; it takes {}", name_of(kind), flag, fmt::join(allowed, ", "));
  }
}

KernelAction amend_kernel(KernelAction kernel, const Arguments& arguments) {
  kernel.op = arguments.choice<KernelOp>("--op", kernel.op);
  kernel.out = arguments.text("--out", kernel.out);
  kernel.value = arguments.text("--value", kernel.value);
  if (reads_input(kernel.op)) {
    kernel.in = arguments.text("--in", kernel.in.empty() ? kernel.out : kernel.in);
  } else if (arguments.has("--in")) {
    refuse("the {} kernel reads nothing; leave --in out, or use add or scale", name_of(kernel.op));
  } else {
    kernel.in.clear();
  }
  return kernel;
}

}  // namespace

MemsetAction read_memset(const Workspace& workspace, const std::string& array_name,
                         const Arguments& arguments) {
  const Array& array = workspace.arrays.at(array_name);
  const Target target = target_of(workspace, array);
  Memset memset{.call = arguments.choice<MemsetCall>("--call", MemsetCall::node),
                .offset_bytes = array.layout.offset_bytes,
                .pitch_bytes = target.rows().pitch_bytes};
  const int of_call = form_of(memset.call).element_bytes;
  memset.element_bytes = arguments.integer(
      "--element-size",
      of_call != 0 ? of_call
                   : natural_element_bytes(arguments.text("--value"), array.type.scalar()));
  if (!arguments.has("--width")) cover_whole(memset, target);
  read_fields(memset, array, arguments);
  memset.depth = arguments.integer("--depth", 1);
  if (memset.call == MemsetCall::volume) {
    const Layout& layout = array.layout;
    const int rows_axis = layout.rank - (array.has_channels ? 3 : 2);
    const bool has_slices = rows_axis > 0 && memset.depth > 1 && memset.pitch_bytes > 0;
    memset.slice_rows = arguments.integer(
        "--slice-rows",
        has_slices ? layout.strides_bytes[rows_axis - 1] / memset.pitch_bytes : memset.height);
  } else if (arguments.has("--slice-rows")) {
    refuse("only cudaMemset3D has slices; add --call cudaMemset3D, or leave --slice-rows out");
  }
  return {array_name, memset};
}

CopyAction read_copy(const Workspace& workspace, const Arguments& arguments) {
  const Target from = target_of(workspace, workspace.arrays.at(arguments.text("--from")));
  const Target to = target_of(workspace, workspace.arrays.at(arguments.text("--to")));
  CopyAction copy{from.name,
                  to.name,
                  {from.array.layout.offset_bytes, 0, 1, from.rows().pitch_bytes},
                  {to.array.layout.offset_bytes, 0, 1, to.rows().pitch_bytes}};
  if (!arguments.has("--width")) {
    copy.source = whole_of(from);
    copy.destination = whole_of(to);
    const auto is_flat = [](const Footprint& rows) {
      return rows.span().size() == rows.size_bytes();
    };
    if (is_flat(copy.source) && is_flat(copy.destination) && !arguments.has("--height")) {
      for (Footprint* side : {&copy.source, &copy.destination}) {
        *side = {side->offset_bytes, side->size_bytes(), 1, side->pitch_bytes};
      }
    }
    if (copy.source.width_bytes != copy.destination.width_bytes ||
        copy.source.rows != copy.destination.rows) {
      refuse("'{}' has {} × {} bytes and '{}' has {} × {}; give --width in bytes and --height",
             from.name, copy.source.rows, copy.source.width_bytes, to.name, copy.destination.rows,
             copy.destination.width_bytes);
    }
  }
  read_fields(copy, workspace, arguments);
  return copy;
}

KernelAction read_kernel(const Arguments& arguments) {
  const auto op = arguments.choice<KernelOp>("--op");
  return amend_kernel({.op = op, .value = op == KernelOp::scale ? "1" : "0"}, arguments);
}

Action amend(const Workspace& workspace, Action action, const Arguments& arguments) {
  if (auto* set = std::get_if<MemsetAction>(&action)) {
    allow_only(arguments, EventKind::memset,
               {"--value", "--element-size", "--width", "--height", "--pitch", "--offset"});
    read_fields(set->memset, workspace.arrays.at(set->array), arguments);
  } else if (auto* copy = std::get_if<CopyAction>(&action)) {
    allow_only(arguments, EventKind::copy, {"--width", "--height", "--from-offset", "--to-offset"});
    read_fields(*copy, workspace, arguments);
  } else {
    allow_only(arguments, EventKind::kernel, {"--op", "--in", "--out", "--value"});
    action = amend_kernel(std::get<KernelAction>(action), arguments);
  }
  return action;
}

std::string spell(const Workspace& workspace, const MemsetDraft& draft,
                  std::optional<MemsetField> changed, const std::string& typed) {
  const Array& array = workspace.arrays.at(draft.action.array);
  Memset memset = counted_from(array, draft.action.memset);
  std::string words = fmt::format("{} --value={}", quote(array.name), quote(draft.value));
  if (memset.call != MemsetCall::node) words += fmt::format(" --call={}", name_of(memset.call));
  for (const MemsetField field : fields_of(memset.call)) {
    words += fmt::format(" --{}={}", name_of(field),
                         field == changed ? quote(typed) : std::to_string(field_of(memset, field)));
  }
  return words;
}

Json brief_findings(const std::vector<Finding>& findings) {
  Json all = Json::array();
  for (const Finding& finding : findings) {
    all.push_back(
        {{"kind", finding.kind}, {"severity", finding.severity}, {"message", finding.message}});
  }
  return all;
}

}  // namespace gridscope
