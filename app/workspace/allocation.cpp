#include "app/workspace/allocation.hpp"

namespace gridscope {

int64_t Allocation::touches_until(EventId event) const {
  return SharedList<Touch>::partition_point(
      touches.size(), [&](int64_t i) { return touches[i].event->id <= event; });
}

const Touch* Allocation::last_write(int64_t offset_bytes, EventId until) const {
  for (int64_t i = touches_until(until) - 1; i >= 0; --i) {
    const Access& access = touches[i].access();
    if (access.writes() && access.footprint.contains(offset_bytes)) return &touches[i];
  }
  return nullptr;
}

}  // namespace gridscope
