#include "app/trace/trace.hpp"

#include "app/trace/history.hpp"

namespace gridscope {

EventRef Trace::append(Event event) {
  event.id = present() + 1;
  for (Access& access : event.accesses) {
    if (access.writes() && !access.contents) access.contents = std::make_shared<Contents>();
  }
  EventRef shared = std::make_shared<const Event>(std::move(event));
  events.push_back(shared);
  cursor = shared->id;
  for (int64_t index = 0; index < std::ssize(shared->accesses); ++index) {
    Allocation& allocation = allocations.edit(shared->accesses[index].allocation - 1);
    allocation.accesses.push_back(shared, index, allocation.size_bytes);
  }
  return shared;
}

EventRef Trace::amend(EventId id, std::span<const Access> more) {
  auto amended = std::make_shared<Event>(*event(id));
  int64_t index = std::ssize(amended->accesses);
  amended->accesses.insert(amended->accesses.end(), more.begin(), more.end());
  events.replace(id - 1, amended);
  if (amended->kind == EventKind::alloc && allocations.back().made_by->id == id)
    allocations.edit(allocations.size() - 1).made_by = amended;
  for (; index < std::ssize(amended->accesses); ++index) {
    Allocation& allocation = allocations.edit(amended->accesses[index].allocation - 1);
    allocation.accesses.push_back(amended, index, allocation.size_bytes);
  }
  return amended;
}

void Trace::raise(Finding finding) {
  if (std::ranges::find(findings, finding) == findings.end()) {
    findings.push_back(std::move(finding));
  }
}

void Trace::leave_to(const std::shared_ptr<const Archive>& archive, int64_t event_count,
                     int64_t call_count) {
  events = {archive, event_count};
  calls = {archive, call_count};
  for (int64_t i = 0; i < allocations.size(); ++i)
    allocations.edit(i).accesses.leave_to(archive, i + 1);
}

}  // namespace gridscope
