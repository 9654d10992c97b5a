#include "app/workspace/engine.hpp"

#include <set>

#include "app/analysis/byte_history.hpp"

namespace gridscope {
namespace {

constexpr int64_t most_piece_bytes = 128 << 20;

class EnginePager final : public Pager {
 public:
  EnginePager(Engine& engine, AllocationId id, int64_t piece_bytes)
      : engine_(engine), id_(id), piece_bytes_(piece_bytes) {}

  Reach piece() const override { return Reach(Reservation::page_bytes, piece_bytes_); }
  void begin_piece() const override { engine_.memory().pages().begin_piece(); }
  void bring(std::span<const ByteRange> ranges) const override {
    engine_.memory().bring(engine_.workspace, id_, ranges, PageCache::Hold::piece);
  }

 private:
  Engine& engine_;
  AllocationId id_;
  int64_t piece_bytes_;
};

// Brings the elements of the array's unloaded view, which then needs no pager.
ArrayView loaded(Engine& engine, const Array& array, ArrayView view) {
  view.pager = nullptr;
  Reach reach(chunk_bytes);
  if (engine.memory().is_paged(array.allocation)) {
    reach.add(array.layout);
  } else {
    reach.add(array.layout.span());
  }
  engine.memory().bring(engine.workspace, array.allocation, reach.ranges());
  return view;
}

}  // namespace

Engine::Engine(std::unique_ptr<Device> device) : device_(std::move(device)) {
  device_->make_room = [this] {
    return memory_.pages().shrink_to(0) || memory_.move_parked_to_disk() ||
           history_.move_parked_to_disk();
  };
}

ArrayView Engine::unloaded_view(const Array& array) {
  const Allocation& allocation = workspace.allocation_of(array);
  // A tensor is handed out between two events, so it can be seen before the first that may use it.
  if (std::max(allocation.made_by->id, array.from - 1) > workspace.cursor) {
    refuse("'{0}' does not exist yet at event {1}; it is made by event {2}, so `seek {2}` or later",
           array.name, workspace.cursor, workspace.from(array));
  }
  if (const EventId reuse = reused_by(workspace, array, workspace.cursor); reuse != 0) {
    refuse(
        "'{0}' is dead at event {1}, and event {2} has written its block again; it lived until "
        "event {3}, so `seek {3}`",
        array.name, workspace.cursor, reuse, array.until);
  }
  check_fits(array, allocation.size_bytes);  // a subject's memory may have shrunk
  ArrayView view{.allocation = memory_.bring(workspace, allocation.id, {}),
                 .allocation_bytes = allocation.size_bytes,
                 .type = array.type,
                 .layout = array.layout,
                 .has_channels = array.has_channels};
  const int64_t piece_bytes = std::min(memory_.pages().budget_bytes() / 4, most_piece_bytes);
  view.pager = std::make_shared<EnginePager>(
      *this, allocation.id, memory_.is_paged(allocation.id) ? piece_bytes : INT64_MAX);
  return view;
}

ArrayView Engine::view(const Array& array) { return loaded(*this, array, unloaded_view(array)); }

ArrayView Engine::view_in_pieces(const Array& array) {
  ArrayView view = unloaded_view(array);
  Reach reach(Reservation::page_bytes, memory_.pages().budget_bytes() / 2);
  if (memory_.is_paged(array.allocation)) reach.add(array.layout);
  if (reach.is_over()) return view;
  return loaded(*this, array, std::move(view));
}

std::vector<std::byte> Engine::read(const Array& array, ByteRange range) {
  const std::byte* allocation = unloaded_view(array).allocation;
  memory_.bring(workspace, array.allocation, std::array{range});
  return device_->download_vector(allocation + range.begin, range.size());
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

AllocationId Engine::add_backed_allocation(const std::string& name, int64_t size_bytes,
                                           Event reading, std::shared_ptr<Contents> contents) {
  const AllocationId id = log_allocation(name, {.size_bytes = size_bytes});
  reading.accesses = {
      {.allocation = id, .footprint = {0, size_bytes}, .contents = std::move(contents)}};
  workspace.append(std::move(reading));
  return id;
}

AllocationId Engine::add_lent_allocation(const std::string& name, const std::string& owner,
                                         int64_t size_bytes) {
  return log_allocation(name, {.size_bytes = size_bytes, .owner = owner});
}

void Engine::free_allocation(AllocationId id) {
  const EventId event =
      record({.kind = EventKind::free, .name = workspace.allocation(id).made_by->name});
  workspace.allocations.edit(id - 1).freed_by = event;
  freed_.push_back(id);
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
      if (!allocation.owner.empty()) continue;
      if (access.writes()) {
        can_undo = memory_.before_write(workspace, access) && can_undo;
      } else if (access.footprint.size_bytes() != 0) {
        memory_.bring(workspace, access.allocation, std::array{access.footprint.span()});
      }
      touched.insert(access.allocation);
    }
  }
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
