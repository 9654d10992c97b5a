#include "app/commands/core/array_making.hpp"

#include "app/commands/subject.hpp"

namespace gridscope {
namespace {

int row_axes_of(const Array& array) {
  return std::min(array.has_channels ? 2 : 1, array.layout.rank);
}

// The product of the extents of axes [begin, end).
int64_t extent_of(const Layout& layout, int begin, int end) {
  int64_t product = 1;
  for (int axis = std::max(begin, 0); axis < end; ++axis) {
    product = checked_multiply(product, layout.extents[axis], "the shape");
  }
  return product;
}

Footprint dense_rows_of(const Array& array) {
  const Layout& layout = array.layout;
  const int row_start = layout.rank - row_axes_of(array);
  return {.width_bytes = checked_multiply(extent_of(layout, row_start, layout.rank),
                                          layout.element_bytes, "a row"),
          .rows = extent_of(layout, row_start - 1, row_start),
          .slices = extent_of(layout, 0, row_start - 1)};
}

PitchedBuffer allocate_rows(Device& device, const Footprint& rows, const std::string& pitch) {
  if (lower_case(pitch) == "auto") {
    return device.allocate_pitched(rows.width_bytes, rows.rows, rows.slices);
  }
  const int64_t pitch_bytes = parse_integer(pitch, "--pitch");
  if (pitch_bytes < rows.width_bytes) {
    refuse("--pitch is {} bytes, and a row has {}; use {} or more, or auto", pitch_bytes,
           rows.width_bytes, rows.width_bytes);
  }
  const int64_t all_rows = checked_multiply(rows.rows, rows.slices, "the number of rows");
  return {device.allocate(checked_multiply(pitch_bytes, all_rows, "rows × pitch")), pitch_bytes};
}

}  // namespace

Layout layout_from(const Arguments& arguments, const Type& type, int64_t base_offset_bytes) {
  const Index shape = arguments.integers("--shape");
  const Index strides = arguments.has("--strides")
                            ? arguments.integers("--strides")
                            : Layout::dense(type.size_bytes(), shape).strides();
  return Layout::strided(
      type.size_bytes(), shape, strides,
      checked_add(base_offset_bytes, arguments.integer("--offset", 0), "--offset"));
}

const Array& allocate_array(Engine& engine, Array array, const std::string& pitch) {
  check_new_name(engine.workspace, array.name);
  PitchedBuffer memory;
  if (pitch.empty()) {
    memory.buffer = engine.device().allocate(array.layout.count() * array.layout.element_bytes);
  } else {
    memory = allocate_rows(engine.device(), dense_rows_of(array), pitch);
    array.layout = Layout::pitched(array.layout.element_bytes, array.layout.shape(),
                                   memory.pitch_bytes, row_axes_of(array));
  }
  array.allocation =
      engine.add_allocation(array.name, std::move(memory.buffer), memory.pitch_bytes);
  if (!pitch.empty()) {
    engine.workspace.allocations.edit(array.allocation - 1).row_bytes =
        dense_rows_of(array).width_bytes;
  }
  engine.workspace.arrays.put(std::move(array));
  return engine.workspace.arrays.back();
}

Footprint rows_of(const Array& array, const Allocation& allocation) {
  if (allocation.pitch_bytes == 0 || array.layout.count() == 0) {
    return {.width_bytes = array.layout.count() * array.layout.element_bytes};
  }
  const Footprint dense = dense_rows_of(array);
  return {.width_bytes = dense.width_bytes,
          .rows = dense.rows * dense.slices,
          .pitch_bytes = allocation.pitch_bytes};
}

Json describe_array(const Workspace& workspace, const Array& array) {
  const Allocation& allocation = workspace.allocation_of(array);
  Json reply{{"name", array.name},
             {"type", array.type.name()},
             {"shape", array.layout.shape()},
             {"strides", array.layout.strides()},
             {"offset", array.layout.offset_bytes},
             {"element_bytes", array.layout.element_bytes},
             {"pitch", allocation.pitch_bytes == 0 ? Json() : Json(allocation.pitch_bytes)},
             {"allocation", allocation.id},
             {"allocation_bytes", allocation.size_bytes}};
  const EventId until = workspace.until(array);
  reply.update({{"from", workspace.from(array)},
                {"until", until == 0 ? Json() : Json(until)},
                {"inferred", array.is_inferred}});
  if (!array.title.empty()) reply["title"] = array.title;
  if (array.block_bytes != 0) reply["block_bytes"] = array.block_bytes;
  if (array.stream != 0) reply["stream"] = array.stream;
  return reply;
}

void check_writable(const Workspace& workspace, const Array& array) {
  const std::string& owner = workspace.allocation_of(array).owner;
  if (!owner.empty()) {
    refuse("'{}' is memory of '{}', which alone writes it; export it, and open that copy",
           array.name, owner);
  }
}

}  // namespace gridscope
