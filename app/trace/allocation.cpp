#include "app/trace/allocation.hpp"

namespace gridscope {

AccessRef Allocation::last_write(int64_t offset_bytes, EventId until) const {
  AccessRef last;
  accesses.scan_writes(until, {offset_bytes, offset_bytes + 1}, [&](const AccessRef& write) {
    if (write->is_catch_up || !write->footprint.contains(offset_bytes)) return true;
    // A write whose result was not captured is followed by one that says so.
    if (last && last.event->id != write.event->id) return false;
    last = write;
    return write->is_uncaptured();
  });
  return last;
}

EventRef Allocation::version_of(ByteRange range, EventId until) const {
  EventRef version = made_by;
  accesses.scan_writes(until, range, [&](const AccessRef& write) {
    version = write.event;
    return false;
  });
  return version;
}

}  // namespace gridscope
