#include "app/workspace/recording/time_travel.hpp"

#include "gpu/core/byte_set.hpp"

namespace gridscope {
namespace {

void check_has_history(const Workspace& workspace, const Array& array) {
  const std::string& owner = workspace.allocation_of(array).owner;
  if (owner.empty()) return;
  refuse("'{}' belongs to '{}', which keeps its own history; `seek` to each event instead",
         array.name, owner);
}

void check_can_show(const Array& array, Symptom symptom) {
  const auto is_real = [](const Lane& lane) { return is_float(lane.scalar); };
  if (symptom == Symptom::changed || std::ranges::any_of(array.type.lanes(), is_real)) return;
  refuse(
      "'{0}' holds {1}, which cannot be {2}; say what its bytes are first, as with `reinterpret "
      "{0} "
      "--type float`",
      array.name, array.type.name(), symptom == Symptom::nan ? "NaN" : "infinite");
}

void move_to(Engine& engine, EventId event) {
  if (std::exchange(engine.workspace.cursor, event) != event) {
    engine.memory().follow(engine.workspace);
  }
}

HeldView copy_of(Engine& engine, const Array& array) {
  HeldView held{engine.view(array)};
  ArrayView& view = held.view;
  const ByteRange span = view.layout.span();
  const int64_t first = span.begin / 64 * 64;  // keeps the elements' alignment
  held.copy = engine.device().allocate(span.end - first);
  engine.memory().bring(engine.workspace, array.allocation, std::array{ByteRange{first, span.end}});
  engine.device().copy(held.copy.data(), view.allocation + first, span.end - first);
  view.allocation = held.copy.data();
  view.allocation_bytes = span.end - first;
  view.layout.offset_bytes -= first;
  held.leave_out_uncaptured(engine.device(), engine.workspace, array, engine.workspace.cursor);
  return held;
}

// Of the events that write the array, whether each left bytes of it unknown.
std::map<EventId, bool> writers_of(const Allocation& allocation, const Array& array,
                                   EventId after) {
  std::map<EventId, bool> writers;
  const Footprint span = footprint_of(array.layout.span());
  const AccessList& accesses = allocation.accesses;
  accesses.scan(accesses.count_until(after), accesses.size(), span.span(),
                [&](int64_t position, const IndexEntry& entry) {
                  if (entry.writes() &&
                      (entry.is_solid() || may_overlap(accesses[position]->footprint, span))) {
                    writers[entry.event()] |= entry.is_uncaptured();
                  }
                  return true;
                });
  return writers;
}

}  // namespace

HeldView copy_at(Engine& engine, const Array& array, EventId event) {
  const EventId cursor = engine.workspace.cursor;
  if (event != cursor) check_has_history(engine.workspace, array);
  move_to(engine, event);
  HeldView copy = copy_of(engine, array);
  move_to(engine, cursor);
  return copy;
}

FirstMatch find_first(Engine& engine, const Array& array, Symptom symptom, EventId after) {
  check_has_history(engine.workspace, array);
  check_can_show(array, symptom);
  const Allocation allocation = engine.workspace.allocation_of(array);
  const EventId cursor = engine.workspace.cursor;
  const EventId start = std::max(after, allocation.made_by->id);
  FirstMatch match;
  if (array.layout.count() == 0) return match;
  move_to(engine, start);
  OnsetWatch watch(engine.device(), known_part(engine, array).view, symptom, engine.progress());
  for (const auto& [event, is_unknown] : writers_of(allocation, array, start)) {
    engine.progress().report("Searching the timeline",
                             static_cast<double>(event) / engine.workspace.present());
    match.unknown_events += is_unknown ? 1 : 0;
    move_to(engine, event);
    const Found found = watch.next(known_part(engine, array).view);
    if (found.matches > 0) return {event, found.flat, found.matches, match.unknown_events};
  }
  engine.workspace.cursor = cursor;
  return match;
}

}  // namespace gridscope
