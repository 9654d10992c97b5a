#include "app/workspace/recording/time_travel.hpp"

#include "app/analysis/origins.hpp"
#include "app/workspace/arrays/array_steps.hpp"
#include "gpu/core/byte_set.hpp"

namespace gridscope {
namespace {

void check_has_history(const Workspace& workspace, const Array& array) {
  const std::string& owner = workspace.allocation_of(array).owner;
  if (owner.empty()) return;
  refuse("'{}' belongs to '{}', which keeps its own history; `seek` to each event instead",
         array.name, owner);
}

bool has_floats(const Array& array) {
  return std::ranges::any_of(array.type.lanes(),
                             [](const Lane& lane) { return is_float(lane.scalar); });
}

void check_can_show(const Array& array, Symptom symptom) {
  if (symptom == Symptom::changed || has_floats(array)) return;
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
std::map<EventId, bool> writers_of(const Allocation& allocation, const Array& array, EventId after,
                                   EventId until) {
  std::map<EventId, bool> writers;
  const Footprint span = footprint_of(array.layout.span());
  const AccessList& accesses = allocation.accesses;
  accesses.scan(accesses.count_until(after), accesses.count_until(until), span.span(),
                [&](int64_t position, const IndexEntry& entry) {
                  if (entry.writes() &&
                      (entry.is_solid() || may_overlap(accesses[position]->footprint, span))) {
                    writers[entry.event()] |= entry.is_uncaptured();
                  }
                  return true;
                });
  return writers;
}

// Nothing, if some write has no summary, or the array had the symptom before.
std::optional<FirstMatch> search_summaries(const Trace& trace, const Array& array, Symptom symptom,
                                           const std::map<EventId, bool>& writers) {
  const auto which = static_cast<std::size_t>(symptom);
  for (const EventId id : writers | std::views::keys) {
    stop_if_cancelled();
    const EventRef event = trace.event(id);
    const auto summary = std::ranges::find_if(event->summaries, [&](const WriteSummary& one) {
      return one.allocation == array.allocation && one.origin_bytes == array.layout.span().begin &&
             one.scalar;
    });
    if (summary == event->summaries.end()) {
      const auto is_harmless = [&](const Access& one) {
        return !one.writes() || one.is_catch_up || one.allocation != array.allocation ||
               !may_overlap(one.footprint, footprint_of(array.layout.span())) ||
               (one.fill && one.fill->value == 0);
      };
      if (std::ranges::all_of(event->accesses, is_harmless)) continue;
      return {};
    }
    if (summary->counts.at(which) == 0) continue;
    const int64_t flat = ElementLocator(array.layout).locate(summary->firsts_bytes.at(which)).flat;
    if (flat < 0 || (array.type.lane_count() > 1 && !writers.at(id))) return {};
    return FirstMatch{id, flat, summary->counts.at(which), 0, array.name};
  }
  return FirstMatch();
}

// It leaves the cursor anywhere.
FirstMatch search_layout(Engine& engine, const Array& array, Symptom symptom, EventId after,
                         EventId until) {
  const Workspace& workspace = engine.workspace;
  const Allocation allocation = workspace.allocation_of(array);
  const EventId born = std::max(array.from - 1, allocation.made_by->id);
  const EventId start = std::max(after, born);
  if (array.until != 0) until = std::min(until, array.until);
  FirstMatch match;
  if (array.layout.count() == 0 || start >= until) return match;
  const std::map<EventId, bool> writers = writers_of(allocation, array, start, until);
  if (writers.empty()) return match;
  if (array.is_summarised && symptom != Symptom::changed && start == born) {
    if (const auto found = search_summaries(workspace, array, symptom, writers)) return *found;
  }
  const auto own_values = [&] {
    HeldView held = known_part(engine, array);
    if (array.from != 0 && symptom != Symptom::changed)
      held.leave_out(engine.device(), array, stale_pieces(workspace, array, workspace.cursor));
    return held;
  };
  move_to(engine, start);
  OnsetWatch watch(engine.device(), own_values().view, symptom, engine.progress());
  for (const auto& [event, is_unknown] : writers) {
    engine.progress().report("Searching the timeline",
                             static_cast<double>(event) / workspace.present());
    match.unknown_events += is_unknown ? 1 : 0;
    move_to(engine, event);
    const Found found = watch.next(own_values().view);
    if (found.matches > 0)
      return {event, found.flat, found.matches, match.unknown_events, array.name};
  }
  return match;
}

// The same for an array that may change its shape on the way.
FirstMatch search(Engine& engine, const Array& array, Symptom symptom, EventId after,
                  EventId until) {
  const StepList* list = engine.workspace.get<ArraySteps>().find(array.name);
  if (list == nullptr || !list->changes_layout)
    return search_layout(engine, array, symptom, after, until);
  FirstMatch match;
  for (int64_t i = 0; i < list->steps.size() && match.event == 0; ++i) {
    const EventId event = list->steps[i].event;
    match = search_layout(
        engine, array_at_step(engine.workspace, array, event), symptom,
        std::max(after, i == 0 ? 0 : event - 1),
        i + 1 < list->steps.size() ? std::min(until, list->steps[i + 1].event - 1) : until);
  }
  return match;
}

// Where a capture has no summaries, a fill is known by reading nothing and writing nothing else.
bool is_fill(const Trace& trace, const Array& array, const FirstMatch& match) {
  const EventRef event = trace.event(match.event);
  int64_t written_bytes = 0;
  for (const Access& access : event->accesses) {
    if (!access.writes()) return false;
    if (access.allocation == array.allocation) written_bytes += access.footprint.size_bytes();
  }
  return event->kind == EventKind::memset ||
         (event->kind == EventKind::kernel && event->call != 0 &&
          written_bytes == match.count * array.type.size_bytes());
}

FirstMatch first_onset(const Trace& trace, Symptom symptom, EventId after) {
  for (const auto& [first, is_nan, count] : trace.recording.onsets) {
    if (symptom == Symptom::changed || is_nan != (symptom == Symptom::nan) || first.event <= after)
      continue;
    const Array* array =
        LivingArrays(trace, first.event)
            .holding(first.allocation, {first.offset_bytes, first.offset_bytes + 1});
    if (array == nullptr || !has_floats(*array)) continue;
    const int64_t flat = ElementLocator(array->layout).locate(first.offset_bytes).flat;
    if (flat >= 0) return {first.event, flat, count, 0, array->name};
  }
  return {};
}

}  // namespace

HeldView copy_to(Device& device, Engine& other, const Array& array) {
  other.memory().pages().begin_task();
  const HeldView there = copy_of(other, array);
  HeldView here{there.view, device.allocate(there.view.allocation_bytes)};
  here.view.allocation = here.copy.data();
  here.view.pager = nullptr;
  device.upload(here.copy.data(), {.width_bytes = here.copy.size_bytes()}, there.view.allocation);
  here.leave_out_uncaptured(device, other.workspace, array, other.workspace.cursor);
  return here;
}

void Excursion::go(const Array& array, EventId event) {
  check_has_history(engine_.workspace, array);
  move_to(engine_, event);
}

HeldView copy_at(Engine& engine, const Array& array, EventId event) {
  const EventId cursor = engine.workspace.cursor;
  if (event != cursor) check_has_history(engine.workspace, array);
  const Memory::Loans loans = engine.memory().loans();
  const auto come_back = [&] {
    move_to(engine, cursor);
    engine.memory().loans() = loans;
  };
  HeldView copy;
  try {
    move_to(engine, event);
    copy = copy_of(engine, array_at_step(engine.workspace, array, event));
  } catch (const Error&) {
    come_back();
    throw;
  }
  come_back();
  return copy;
}

FirstMatch find_first(Engine& engine, const Array& array, Symptom symptom, EventId after) {
  check_has_history(engine.workspace, array);
  check_can_show(array, symptom);
  const Excursion excursion(engine);
  return search(engine, array, symptom, after, engine.workspace.present());
}

FirstMatch find_first(Engine& engine, Symptom symptom, EventId after) {
  const Workspace workspace = engine.workspace;
  const Excursion excursion(engine);
  FirstMatch best = first_onset(workspace, symptom, after);
  bool has_any = false;
  int64_t unknown_events = 0;
  for (const Array& array : workspace.arrays) {
    const bool is_bytes = workspace.recording.is_unnamed(array.name) && array.type == Type();
    if (!workspace.allocation_of(array).owner.empty() ||
        (symptom == Symptom::changed ? is_bytes : !has_floats(array)))
      continue;
    has_any = true;
    if (array.is_summarised && symptom != Symptom::changed) continue;
    const EventId until = best.event != 0 ? best.event - 1 : workspace.present();
    FirstMatch match{.event = after};
    do {
      match = search(engine, array, symptom, match.event, until);
      unknown_events += match.unknown_events;
    } while (match.event != 0 && symptom != Symptom::changed && is_fill(workspace, array, match));
    if (match.event != 0) best = match;
  }
  if (!has_any) {
    refuse(
        "no array {}; say what the bytes of one are first, as with `reinterpret NAME --type float`",
        symptom == Symptom::changed ? "has a type" : "holds floats");
  }
  best.unknown_events = unknown_events;
  return best;
}

}  // namespace gridscope
