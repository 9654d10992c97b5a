#include "app/workspace/engine.hpp"

#include <set>

namespace gridscope {

Engine::Engine(std::unique_ptr<Device> device) : device_(std::move(device)) {
  device_->make_room = [this] {
    return memory_.move_parked_to_disk() || history_.move_parked_to_disk();
  };
}

ArrayView Engine::view(const Array& array) {
  const Allocation& allocation = workspace.allocation_of(array);
  if (allocation.made_by->id > workspace.cursor) {
    refuse("'{}' does not exist yet at event {}; it is made by event {}, so `seek {}` or later",
           array.name, workspace.cursor, allocation.made_by->id, allocation.made_by->id);
  }
  check_fits(array, allocation.size_bytes);  // lent memory may have shrunk
  return {.allocation = memory_.data(workspace, allocation.id),
          .allocation_bytes = allocation.size_bytes,
          .type = array.type,
          .layout = array.layout,
          .has_channels = array.has_channels};
}

std::vector<std::byte> Engine::read(AllocationId id, ByteRange range) {
  return device_->download_vector(memory_.data(workspace, id) + range.begin, range.size());
}

AllocationId Engine::log_allocation(const std::string& name, Allocation allocation) {
  std::string detail = format_count(allocation.size_bytes) + " bytes";
  if (allocation.pitch_bytes != 0) detail += ", pitch " + format_count(allocation.pitch_bytes);
  record({.kind = EventKind::alloc, .name = name, .detail = std::move(detail)});
  allocation.id = workspace.allocations.size() + 1;
  allocation.made_by = workspace.events.back();
  workspace.allocations.push_back(std::move(allocation));
  return workspace.allocations.size();
}

AllocationId Engine::add_allocation(const std::string& name, Buffer buffer, int64_t pitch_bytes) {
  device_->fill(buffer.data(), unwritten_byte, buffer.size_bytes());
  const AllocationId id =
      log_allocation(name, {.size_bytes = buffer.size_bytes(), .pitch_bytes = pitch_bytes});
  memory_.adopt(workspace.allocation(id), std::move(buffer));
  return id;
}

AllocationId Engine::add_lent_allocation(const std::string& name, const std::string& lender,
                                         int64_t size_bytes) {
  return log_allocation(name, {.size_bytes = size_bytes, .lender = lender});
}

void Engine::free_allocation(AllocationId id) {
  const EventId event =
      record({.kind = EventKind::free, .name = workspace.allocation(id).made_by->name});
  workspace.allocations.edit(id - 1).freed_by = event;
}

EventId Engine::record(std::vector<Event> events, const std::function<void()>& work) {
  if (workspace.cursor != workspace.present()) {
    refuse("memory is shown as it was after event {}; `seek {}` to go on from the present",
           workspace.cursor, workspace.present());
  }
  std::set<AllocationId> touched;
  bool can_undo = true;
  for (const Event& event : events) {
    for (const Access& access : event.accesses) {
      const Allocation& allocation = workspace.allocation(access.allocation);
      if (!allocation.lender.empty()) continue;
      if (access.writes() && !memory_.before_write(workspace, access)) can_undo = false;
      touched.insert(access.allocation);
    }
  }
  // What the work reads must be on the device before the events are logged.
  for (const AllocationId id : touched) memory_.data(workspace, id);
  for (Event& event : events) workspace.append(std::move(event));
  for (const AllocationId id : touched) memory_.after_write(workspace, id);
  // Work that cannot be taken back must not stop half way either.
  const Interruptible scope(can_undo ? Interruptible::watched() : nullptr);
  if (work) work();
  mark_data_changed();
  return workspace.cursor;
}

EventId Engine::record(Event event, const std::function<void()>& work) {
  return record(std::vector{std::move(event)}, work);
}

}  // namespace gridscope
