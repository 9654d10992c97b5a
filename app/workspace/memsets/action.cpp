#include "app/workspace/memsets/action.hpp"

#include "app/analysis/byte_history.hpp"
#include "gpu/memset/memset_review.hpp"

namespace gridscope {
namespace {

constexpr std::size_t most_kernel_footprints = 1 << 16;

const Array& writable(const Workspace& workspace, const std::string& name) {
  const Array& array = workspace.arrays.at(name);
  const Allocation& allocation = workspace.allocation_of(array);
  if (allocation.freed_by != 0) refuse("'{}' was freed by event {}", name, allocation.freed_by);
  if (!allocation.owner.empty()) {
    refuse("'{}' belongs to the {}, which alone may write it; copy it to an array of your own",
           name, allocation.owner);
  }
  return array;
}

std::vector<Access> accesses(const Workspace& workspace, const MemsetAction& action) {
  const Array& array = writable(workspace, action.array);
  const Memset& memset = action.memset;
  if (const auto violation = violation_of(memset, workspace.allocation_of(array).size_bytes)) {
    refuse("CUDA refuses this memset of '{}': {}", array.name,
           violation->message(array.layout.offset_bytes));
  }
  if (memset.footprint().size_bytes() == 0) return {};
  return {{.allocation = array.allocation,
           .footprint = memset.footprint(),
           .fill = Fill{memset.masked_value(), static_cast<int>(memset.element_bytes)}}};
}

Access copy_side(const Workspace& workspace, const Array& array, const Footprint& rows,
                 AccessMode mode) {
  // A copy's rows follow the rules of a node that sets the same bytes.
  const Memset same_bytes{.offset_bytes = rows.offset_bytes,
                          .width = rows.width_bytes,
                          .height = rows.rows,
                          .pitch_bytes = rows.pitch_bytes};
  if (const auto violation = violation_of(same_bytes, workspace.allocation_of(array).size_bytes)) {
    refuse("CUDA refuses this copy {} '{}': {}", mode == AccessMode::read ? "from" : "to",
           array.name, violation->message(array.layout.offset_bytes));
  }
  return {array.allocation, same_bytes.footprint(), mode};
}

std::vector<Access> accesses(const Workspace& workspace, const CopyAction& action) {
  const Access read =
      copy_side(workspace, workspace.arrays.at(action.from), action.source, AccessMode::read);
  const Access write =
      copy_side(workspace, writable(workspace, action.to), action.destination, AccessMode::write);
  if (const Tally both = shared_bytes(read.footprint, write.footprint);
      read.allocation == write.allocation && both.bytes > 0) {
    refuse(
        "the copy's source and destination share {} bytes, which CUDA leaves undefined; copy "
        "through a third array",
        both.bytes);
  }
  return {read, write};
}

void add_elements(std::vector<Access>& all, const Array& array, AccessMode mode) {
  const std::vector<Footprint> pieces = footprints_of(array.layout);
  if (pieces.size() > most_kernel_footprints) {
    refuse("'{}' lies in {} separate runs of rows, and a kernel node takes {}; use a smaller view",
           array.name, pieces.size(), most_kernel_footprints);
  }
  for (const Footprint& piece : pieces) all.push_back({array.allocation, piece, mode});
}

int64_t distinct_bytes(const Layout& layout, std::span<const Footprint> also = {}) {
  std::vector<Footprint> covers = footprints_of(layout);
  covers.insert(covers.end(), also.begin(), also.end());
  const Footprint everywhere{0, INT64_MAX / 4};
  return everywhere.width_bytes - uncovered_bytes(everywhere, covers).bytes;
}

void check_input(const Array& in, const Array& out) {
  if (in.type != out.type || in.layout.count() != out.layout.count()) {
    refuse("'{}' has {} elements of {} and '{}' has {} of {}; a kernel node needs the same in both",
           in.name, in.layout.count(), in.type.name(), out.name, out.layout.count(),
           out.type.name());
  }
  if (in.allocation != out.allocation || in.layout == out.layout) return;
  const int64_t shared = distinct_bytes(in.layout) + distinct_bytes(out.layout) -
                         distinct_bytes(in.layout, footprints_of(out.layout));
  if (shared == 0) return;
  refuse(
      "race: '{}' and '{}' share {} bytes, so threads would read what others write; write to "
      "another array",
      in.name, out.name, shared);
}

std::vector<Access> accesses(const Workspace& workspace, const KernelAction& action) {
  const Array& out = writable(workspace, action.out);
  const Scalar scalar = out.type.scalar();
  const bool computes = is_float(scalar) ? size_of(scalar) >= 4 : scalar != Scalar::boolean;
  if (out.type.is_struct() || (action.op != KernelOp::fill && !computes)) {
    refuse("the {} kernel does not work on {}; make a `view` of integers, floats or doubles",
           name_of(action.op), out.type.name());
  }
  Number::parse(scalar, action.value);
  if (distinct_bytes(out.layout) != out.layout.count() * out.layout.element_bytes) {
    refuse(
        "race: elements of '{}' overlap, so threads would write the same bytes; use other strides",
        out.name);
  }
  std::vector<Access> all;
  if (reads_input(action.op)) {
    const Array& in = workspace.arrays.at(action.in);
    check_input(in, out);
    add_elements(all, in, AccessMode::read);
  }
  add_elements(all, out, AccessMode::write);
  return all;
}

std::string describe_memset(const Memset& memset, int64_t origin_bytes) {
  std::string text =
      fmt::format("0x{:X} over {} × {} B", memset.value, memset.width, memset.element_bytes);
  if (memset.height != 1)
    text += fmt::format(", {} rows at pitch {}", memset.height, memset.pitch_bytes);
  if (memset.depth != 1)
    text += fmt::format(", {} slices of {} rows", memset.depth, memset.slice_rows);
  if (memset.offset_bytes != origin_bytes) {
    text += fmt::format(", offset {}", memset.offset_bytes - origin_bytes);
  }
  if (memset.call != MemsetCall::node) text += fmt::format(", by {}", name_of(memset.call));
  return text;
}

}  // namespace

EventKind kind_of(const Action& action) {
  return std::array{EventKind::memset, EventKind::copy, EventKind::kernel}.at(action.index());
}

const std::string& written_array(const Action& action) {
  if (const auto* memset = std::get_if<MemsetAction>(&action)) return memset->array;
  if (const auto* copy = std::get_if<CopyAction>(&action)) return copy->to;
  return std::get<KernelAction>(action).out;
}

Memset counted_from(const Array& array, Memset memset) {
  memset.offset_bytes = checked_add(memset.offset_bytes, -array.layout.offset_bytes, "the offset");
  return memset;
}

std::string describe(const Workspace& workspace, const Action& action) {
  if (const auto* set = std::get_if<MemsetAction>(&action)) {
    const Array* array = workspace.arrays.find(set->array);
    return fmt::format("{} = {}", set->array,
                       describe_memset(set->memset, array ? array->layout.offset_bytes : 0));
  }
  if (const auto* copy = std::get_if<CopyAction>(&action)) {
    const int64_t rows = copy->source.rows;
    return fmt::format("{} = {}, {}{} B", copy->to, copy->from,
                       rows > 1 ? fmt::format("{} rows of ", rows) : "", copy->source.width_bytes);
  }
  const auto& [op, in, out, value] = std::get<KernelAction>(action);
  if (op == KernelOp::fill) return fmt::format("{}[i] = {}", out, value);
  if (op == KernelOp::iota) return fmt::format("{}[i] = i + {}", out, value);
  return fmt::format("{}[i] = {}[i] {} {}", out, in, op == KernelOp::add ? "+" : "×", value);
}

std::vector<Access> accesses_of(const Workspace& workspace, const Action& action) {
  return std::visit([&](const auto& one) { return accesses(workspace, one); }, action);
}

std::vector<Finding> review(const Workspace& workspace, const Action& action) {
  accesses_of(workspace, action);
  const Target target = target_of(workspace, workspace.arrays.at(written_array(action)));
  if (const auto* set = std::get_if<MemsetAction>(&action))
    return review_memset(set->memset, target);
  const auto* copy = std::get_if<CopyAction>(&action);
  return copy != nullptr ? review_write(copy->destination, target) : std::vector<Finding>{};
}

Event event_of(Engine& engine, const Action& action, std::string name) {
  Event event{.kind = kind_of(action),
              .name = std::move(name),
              .detail = describe(engine.workspace, action),
              .accesses = accesses_of(engine.workspace, action)};
  // What a card makes of a value that is too wide cannot be replayed, so history must store it.
  const auto* set = std::get_if<MemsetAction>(&action);
  if (set != nullptr && set->memset.call == MemsetCall::node && set->memset.is_too_wide() &&
      engine.device().is_cuda()) {
    event.accesses.front().fill.reset();
  }
  return event;
}

Work work_of(Engine& engine, const Action& action) {
  accesses_of(engine.workspace, action);
  const ArrayView out = engine.view(written_array(action));
  if (const auto* set = std::get_if<MemsetAction>(&action)) {
    return MemsetWork{out.allocation, set->memset};
  }
  if (const auto* copy = std::get_if<CopyAction>(&action)) {
    return CopyWork{engine.view(copy->from).allocation, copy->source, out.allocation,
                    copy->destination};
  }
  const auto& kernel = std::get<KernelAction>(action);
  const ArrayView in = reads_input(kernel.op) ? engine.view(kernel.in) : ArrayView{};
  return ElementKernel{kernel.op,
                       out.type.scalar(),
                       out.type.lane_count(),
                       Number::parse(out.type.scalar(), kernel.value).bits,
                       in.allocation,
                       out.allocation,
                       in.layout,
                       out.layout};
}

}  // namespace gridscope
