// A workspace together with the device that holds its bytes. One thread uses it at a time.
#pragma once

#include "app/trace/memory.hpp"
#include "app/workspace/workspace.hpp"
#include "gpu/array/array_view.hpp"

namespace gridscope {

class Engine {
 public:
  explicit Engine(std::unique_ptr<Device> device);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  // Commands change it freely: the interpreter puts it back if they throw.
  Workspace workspace;

  Device& device() { return *device_; }
  Progress& progress() { return progress_; }
  History& history() { return history_; }
  Memory& memory() { return memory_; }

  // Each gives the workspace revisions that were never used before.
  void mark_changed() { workspace.revision = ++last_revision_; }
  void mark_data_changed() { workspace.data_revision = workspace.revision = ++last_revision_; }

  // The array's elements on the device, as they are at the cursor, until the next command or job.
  // Other bytes of the allocation may not be there. Write only inside record().
  ArrayView view(const Array& array);
  ArrayView view(std::string_view name) { return view(workspace.arrays.at(name)); }
  // The same, except that an array too large for the device comes with a pager instead.
  ArrayView view_in_pieces(const Array& array);
  // With a pager in any case, and no byte present yet.
  ArrayView unloaded_view(const Array& array);
  // Of the array's allocation. It refuses as those do, where that does not exist yet.
  std::vector<std::byte> read(const Array& array, ByteRange range);

  // Makes the buffer an allocation, fills it with 0xCD, and logs an alloc event of this name.
  AllocationId add_allocation(const std::string& name, Buffer buffer, int64_t pitch_bytes = 0);
  // The same for memory that a file backs: `contents` are all its chunks, which the event
  // `reading` writes. Nothing is read until it is looked at.
  AllocationId add_backed_allocation(const std::string& name, int64_t size_bytes, Event reading,
                                     std::shared_ptr<Contents> contents);
  // The same with no contents yet, for events that will bring their own.
  AllocationId add_unloaded_allocation(const std::string& name, int64_t size_bytes) {
    return log_allocation(name, {.size_bytes = size_bytes});
  }
  // The same for memory that a subject owns; it says where that is with Memory::lend.
  AllocationId add_lent_allocation(const std::string& name, const std::string& owner,
                                   int64_t size_bytes);
  // Logs a free event. The memory goes back when the command ends.
  void free_allocation(AllocationId id);
  // Those that were freed since the last call.
  std::vector<AllocationId> take_freed() { return std::exchange(freed_, {}); }

  // Logs events and runs `work`, which does what they say and writes nothing else. History keeps
  // what is overwritten, so an exception from `work` is undone like any other. Returns the last id.
  EventId record(std::vector<Event> events, const std::function<void()>& work);
  EventId record(Event event, const std::function<void()>& work = {});

  // What a subject keeps beside the workspace, such as device objects and caches; made on first
  // use. It is not undone or saved, so it must check itself against the workspace.
  template <class Part>
  Part& part() {
    std::shared_ptr<void>& held = parts_[typeid(Part)];
    if (!held) held = std::make_shared<Part>();
    return *static_cast<Part*>(held.get());
  }

 private:
  AllocationId log_allocation(const std::string& name, Allocation allocation);

  std::unique_ptr<Device> device_;
  uint64_t last_revision_ = 0;
  std::vector<AllocationId> freed_;
  Progress progress_;
  History history_{*device_, progress_};
  Memory memory_{*device_, history_};
  std::map<std::type_index, std::shared_ptr<void>> parts_;
};

}  // namespace gridscope
