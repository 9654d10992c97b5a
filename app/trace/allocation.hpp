// A block of device memory as a trace knows it: its size, and every access to it.
#pragma once

#include "app/trace/access_list.hpp"
#include "gpu/array/gaps.hpp"

namespace gridscope {

struct Allocation {
  AllocationId id = 0;
  int64_t size_bytes = 0;
  int64_t pitch_bytes = 0;  // 0 unless it was made with a pitch
  int64_t row_bytes = 0;    // the width that was asked for then; the rest of each pitch is padding
  // Set if a subject, such as the simulation, owns the memory and keeps its history itself.
  std::string owner;
  EventRef made_by;
  EventId freed_by = 0;
  AccessList accesses;

  ByteRange bytes() const { return {0, owner.empty() ? size_bytes : IndexEntry::most_bytes}; }
  // The last write to the byte up to and with the event; empty if there was none.
  AccessRef last_write(int64_t offset_bytes, EventId until) const;
  // The last event up to `until` that may have changed the range, or else the allocation's maker.
  // While it stays the same, so do those bytes, unless a subject owns them.
  EventRef version_of(ByteRange range, EventId until) const;
};

}  // namespace gridscope
