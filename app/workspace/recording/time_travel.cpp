#include "app/workspace/recording/time_travel.hpp"

#include "app/workspace/recording/uncaptured.hpp"
#include "gpu/array/diff.hpp"
#include "gpu/array/find.hpp"
#include "gpu/memset/byte_set.hpp"

namespace gridscope {
namespace {

void check_has_history(const Workspace& workspace, const Array& array) {
  const std::string& lender = workspace.allocation_of(array).lender;
  if (lender.empty()) return;
  refuse("'{}' belongs to '{}', which keeps its own history; `seek` to each event instead",
         array.name, lender);
}

ArrayView view_at(Engine& engine, const Array& array, EventId event) {
  engine.workspace.cursor = event;
  engine.memory().follow(engine.workspace);
  return engine.view(array);
}

ArrayCopy copy_of(Device& device, ArrayView view) {
  const ByteRange span = view.layout.span();
  const int64_t first = span.begin / 64 * 64;  // keeps the elements' alignment
  Buffer buffer = device.allocate(span.end - first);
  device.copy(buffer.data(), view.allocation + first, span.end - first);
  view.allocation = buffer.data();
  view.allocation_bytes = span.end - first;
  view.layout.offset_bytes -= first;
  return {std::move(buffer), view};
}

// Of the events that write the array, whether each left bytes of it unknown.
std::map<EventId, bool> writers_of(const Allocation& allocation, const Array& array,
                                   EventId after) {
  std::map<EventId, bool> writers;
  const Footprint span = footprint_of(array.layout.span());
  for (int64_t i = allocation.touches_until(after); i < allocation.touches.size(); ++i) {
    const Touch& touch = allocation.touches[i];
    if (!touch.access().writes() || !may_overlap(touch.access().footprint, span)) continue;
    writers[touch.event->id] |= is_uncaptured(touch.access());
  }
  return writers;
}

}  // namespace

ArrayCopy copy_at(Engine& engine, const Array& array, EventId event) {
  if (event == engine.workspace.cursor) return copy_of(engine.device(), engine.view(array));
  check_has_history(engine.workspace, array);
  const EventId cursor = engine.workspace.cursor;
  ArrayCopy copy = copy_of(engine.device(), view_at(engine, array, event));
  engine.workspace.cursor = cursor;
  engine.memory().follow(engine.workspace);
  return copy;
}

FirstMatch find_first(Engine& engine, const Array& array, Symptom symptom, EventId after) {
  check_has_history(engine.workspace, array);
  const Allocation allocation = engine.workspace.allocation_of(array);
  const EventId cursor = engine.workspace.cursor;
  const EventId start = std::max(after, allocation.made_by->id);
  const Search search{.nan = symptom == Symptom::nan, .inf = symptom == Symptom::inf};
  Device& device = engine.device();
  FirstMatch match;
  if (array.layout.count() == 0) return match;
  std::optional<ArrayCopy> before;
  int64_t count = 0;
  if (symptom == Symptom::changed) {
    before = copy_of(device, view_at(engine, array, start));
  } else {
    count = find_element(device, view_at(engine, array, start), search, engine.progress()).matches;
  }
  for (const auto& [event, is_unknown] : writers_of(allocation, array, start)) {
    engine.progress().report("Searching the timeline",
                             static_cast<double>(event) / engine.workspace.present());
    match.unknown_events += is_unknown ? 1 : 0;
    const ArrayView view = view_at(engine, array, event);
    if (!before) {
      const Found found = find_element(device, view, search, engine.progress());
      if (found.matches > count) return {event, found.flat, found.matches, match.unknown_events};
      if (!is_unknown) count = found.matches;
    } else if (!is_unknown) {
      const DiffSummary changes = diff_arrays(device, view, before->view, {}, engine.progress());
      if (changes.mismatches > 0)
        return {event, changes.first, changes.mismatches, match.unknown_events};
    }
  }
  engine.workspace.cursor = cursor;
  return match;
}

}  // namespace gridscope
