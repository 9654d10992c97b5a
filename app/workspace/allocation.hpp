// A block of device memory as the workspace knows it: its size, and every access to it.
#pragma once

#include "app/workspace/event.hpp"
#include "app/workspace/shared_list.hpp"
#include "gpu/array/gaps.hpp"

namespace gridscope {

struct Contents;

// One access, as its allocation lists it.
struct Touch {
  std::shared_ptr<const Event> event;
  int index = 0;  // among the event's accesses
  // For a write, the chunks as it left them. History fills this in later, on the worker's thread.
  std::shared_ptr<Contents> contents;

  const Access& access() const { return event->accesses[index]; }
};

struct Allocation {
  AllocationId id = 0;
  int64_t size_bytes = 0;
  int64_t pitch_bytes = 0;  // 0 unless it was made with a pitch
  int64_t row_bytes = 0;    // the width that was asked for then; the rest of each pitch is padding
  // Set if a subject, such as the simulation, lends the memory and keeps its history itself.
  std::string lender;
  std::shared_ptr<const Event> made_by;
  EventId freed_by = 0;
  SharedList<Touch> touches;

  // How many of the touches had happened after the event.
  int64_t touches_until(EventId event) const;
  // The last write to the byte up to and with the event; null if there was none.
  const Touch* last_write(int64_t offset_bytes, EventId until) const;
};

}  // namespace gridscope
