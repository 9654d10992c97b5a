#include "app/record/descriptions.hpp"

#include "app/record/callers.hpp"
#include "gpu/record/demangle.hpp"

namespace gridscope::record {
namespace {

using Kind = Operation::Kind;

std::string sizes_text(std::span<const uint32_t> sizes) {
  while (sizes.size() > 1 && sizes.back() == 1) sizes = sizes.first(sizes.size() - 1);
  return fmt::format("{}", fmt::join(sizes, "×"));
}

std::string box_text(const Box& box) {
  std::string text = format_count(static_cast<int64_t>(box.width_bytes)) + " bytes";
  if (box.rows > 1) text += fmt::format(" × {} rows", box.rows);
  if (box.slices > 1) text += fmt::format(" × {} slices", box.slices);
  return text;
}

std::string side_text(const Draft& draft, AccessMode mode) {
  for (const RegionAccess& one : draft.accesses) {
    if (one.access.mode == mode && one.region->allocation != 0) return one.region->name;
  }
  return "the host";
}

std::string detail_of(const Draft& draft) {
  const Operation& operation = draft.operation;
  if (!operation.refusal.empty()) {
    return fmt::format("{}, refused with {}", box_text(operation.to), operation.refusal);
  }
  switch (operation.kind) {
    case Kind::kernel:
      return fmt::format("grid {}, block {}", sizes_text(operation.grid),
                         sizes_text(operation.block));
    case Kind::memset:
      return fmt::format("{} of {} to 0x{:0{}X}", box_text(operation.to),
                         side_text(draft, AccessMode::write), operation.value,
                         2 * std::min(operation.element_bytes, 4U));
    case Kind::copy:
      return fmt::format("{} from {} to {}", box_text(operation.to),
                         side_text(draft, AccessMode::read), side_text(draft, AccessMode::write));
    case Kind::host_write:
      return "changes to managed or mapped memory since the last call";
    case Kind::outside_write:
      return "what another process, another mapping or a call that is not followed has written";
    default:
      break;
  }
  return "what earlier events left, and was not captured with them";
}

// The types between the last pair of brackets of a demangled name.
std::vector<std::string> parameter_types(std::string_view function) {
  std::vector<std::string> types;
  if (!function.ends_with(')')) return types;
  int depth = 0;
  std::size_t end = function.size() - 1;
  for (std::size_t i = end; i-- > 0 && depth >= 0;) {
    const char letter = function[i];
    if (std::string_view(")>]}").find(letter) != std::string_view::npos) ++depth;
    if (std::string_view("(<[{").find(letter) != std::string_view::npos) --depth;
    if (depth < 0 || (depth == 0 && letter == ',')) {
      const std::size_t begin = std::min(i + (letter == ',' ? 2 : 1), end);
      types.emplace(types.begin(), function.substr(begin, end - begin));
      end = i;
    }
  }
  return types;
}

std::vector<Call::Argument> arguments_of(const Draft& draft, const std::string& function) {
  constexpr std::size_t most_bytes = 256;
  const std::vector<std::string>& given = draft.operation.arguments;
  const std::vector<std::string> types = parameter_types(function);
  std::vector<Call::Argument> arguments;
  arguments.reserve(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    arguments.push_back({std::ssize(given[i]), given[i].substr(0, most_bytes),
                         types.size() == given.size() ? types[i] : ""});
  }
  for (const Pointer& pointer : draft.pointers) {
    if (pointer.region->allocation == 0) continue;
    arguments[pointer.argument].pointers.push_back(
        {pointer.at_bytes, pointer.region->allocation, pointer.offset_bytes});
  }
  return arguments;
}

template <class Part>
std::vector<Part> with_allocations(const InRegions<Part>& all) {
  std::vector<Part> parts;
  for (const auto& [region, part] : all) {
    if (region->allocation != 0) parts.emplace_back(part).allocation = region->allocation;
  }
  return parts;
}

}  // namespace

Event event_of(const Draft& draft) {
  const Operation& operation = draft.operation;
  Event event{.kind = EventKind::copy, .name = operation.name, .detail = detail_of(draft)};
  event.ranges = operation.ranges;
  if (operation.kind == Kind::memset) event.kind = EventKind::memset;
  if (operation.kind == Kind::host_write) event.name = "host writes";
  if (operation.kind == Kind::outside_write) event.name = "outside writes";
  if (operation.kind >= Kind::catch_up) event.name = "catch up";
  if (draft.is_kernel()) {
    event.kind = EventKind::kernel;
    const std::string function = demangled(operation.name);
    event.name = short_name(function);
    if (const std::string functor = functor_of(function); !functor.empty()) {
      event.detail = fmt::format("{}, {}", functor, event.detail);
    }
  }
  if (const GraphPlace& place = operation.place; place.graph != 0) {
    event.detail += fmt::format(", graph {} launch {}", place.graph, place.replay);
  }
  if (operation.is_conditional != 0 && draft.certainty == Certainty::unknown)
    event.detail += ", may not have run";
  return event;
}

Call call_of(const Draft& draft) {
  const Operation& operation = draft.operation;
  Call call;
  if (draft.is_kernel()) {
    call.is_checked = draft.is_checked;
    Call::Launch& launch = call.launch.emplace(Call::Launch{demangled(operation.name)});
    std::ranges::copy(operation.grid, launch.grid.begin());
    std::ranges::copy(operation.block, launch.block.begin());
    launch.arguments = arguments_of(draft, launch.function);
    launch.has_lines = operation.code != 0;
    launch.stores = with_allocations(draft.stores);
    launch.blocks = with_allocations(draft.blocks);
    launch.threads = with_allocations(draft.threads);
  }
  if (const GraphPlace& place = operation.place; place.graph != 0) {
    call.node = {
        place.graph, place.updates, place.node, {operation.after.begin(), operation.after.end()}};
  }
  return call;
}

}  // namespace gridscope::record
