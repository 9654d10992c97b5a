#include "app/trace/allocation.hpp"

namespace gridscope {

AccessRef Allocation::last_write(int64_t offset_bytes, EventId until) const {
  AccessRef last;
  accesses.scan_writes(until, {offset_bytes, offset_bytes + 1}, [&](const AccessRef& write) {
    if (write->footprint.contains(offset_bytes)) last = write;
    return !last;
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
