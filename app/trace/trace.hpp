// What happened to device memory, and the names for it. A copy is cheap, and never changes with it.
#pragma once

#include "app/trace/allocation.hpp"
#include "app/trace/arrays.hpp"
#include "app/trace/recording.hpp"
#include "gpu/core/finding.hpp"

namespace gridscope {

class Trace {
 public:
  Events events;
  EventId cursor = 0;  // memory is shown as it was after this event
  SharedList<Allocation> allocations;
  Calls calls;
  Arrays arrays;
  SharedList<Finding> findings;  // those that were raised once; analysis derives more
  Recording recording;

  EventId present() const { return events.size(); }
  // A timeline is known by its first allocation's maker, which undo keeps, and `reset` and `load`
  // do not.
  EventRef timeline() const { return allocations.empty() ? nullptr : allocations[0].made_by; }
  EventRef event(EventId id) const { return events[id - 1]; }
  CallRef call_of(const Event& event) const {
    return event.call == 0 ? nullptr : calls[event.call - 1];
  }
  const Allocation& allocation(AllocationId id) const { return allocations[id - 1]; }
  const Allocation& allocation_of(const Array& array) const { return allocation(array.allocation); }

  // The first and the last event of its life. The last is 0 if it lives on.
  EventId from(const Array& array) const {
    return array.from != 0 ? array.from : allocation_of(array).made_by->id;
  }
  EventId until(const Array& array) const {
    return array.until != 0 ? array.until : allocation_of(array).freed_by;
  }
  bool is_alive(const Array& array, EventId event) const {
    return from(array) <= event && (until(array) == 0 || event <= until(array));
  }

  // Gives the event its id, lists its accesses with their allocations, and moves the cursor to it.
  // This is bookkeeping only: Engine::record also looks after the bytes.
  EventRef append(Event event);
  // Adds accesses to an event. Their allocations must have none after it.
  EventRef amend(EventId id, std::span<const Access> more);
  // Adds a finding, unless it is there already.
  void raise(Finding finding);
  // Lets go of all events and calls, which the archive has.
  void leave_to(const std::shared_ptr<const Archive>& archive, int64_t event_count,
                int64_t call_count);
};

}  // namespace gridscope
