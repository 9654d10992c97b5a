#include "app/workspace/memsets/byte_history.hpp"

namespace gridscope {
namespace {

Mark mark_of(const Touch& touch) {
  const Access& access = touch.access();
  Mark mark{access.footprint, touch.event->id};
  if (access.writes()) {
    mark.leaves = access.certainty == Certainty::unknown ? ByteState::unknown
                                                         : state_left_by(touch.event->kind);
  }
  return mark;
}

}  // namespace

const Array* first_array_over(const Workspace& workspace, AllocationId id) {
  const Array* owner = workspace.arrays.find(workspace.allocation(id).made_by->name);
  if (owner != nullptr && owner->allocation == id) return owner;
  for (const Array& array : workspace.arrays) {
    if (array.allocation == id) return &array;
  }
  return nullptr;
}

Target target_of(const Workspace& workspace, const Array& array) {
  const Allocation& allocation = workspace.allocation_of(array);
  return {.name = array.name,
          .array = {nullptr, allocation.size_bytes, array.type, array.layout, array.has_channels},
          .owns_allocation = allocation.made_by->name == array.name};
}

ByteState state_left_by(EventKind kind) {
  if (kind == EventKind::memset) return ByteState::memset;
  return kind == EventKind::kernel ? ByteState::kernel : ByteState::copied;
}

std::vector<Mark> marks_of(const Allocation& allocation, EventId until) {
  const int64_t count = allocation.touches_until(until);
  std::vector<Mark> marks;
  marks.reserve(count);
  for (int64_t i = count - 1; i >= 0; --i) marks.push_back(mark_of(allocation.touches[i]));
  return marks;
}

std::vector<Footprint> writes_among(std::span<const Mark> marks, bool with_unknown) {
  std::vector<Footprint> writes;
  for (const Mark& mark : marks) {
    if (mark.writes() && (with_unknown || mark.leaves != ByteState::unknown)) {
      writes.push_back(mark.footprint);
    }
  }
  return writes;
}

ByteStory story_of(const Allocation& allocation, int64_t offset_bytes, EventId until) {
  ByteStory story;
  for (int64_t i = allocation.touches_until(until) - 1; i >= 0 && !story.settled; --i) {
    const Touch& touch = allocation.touches[i];
    if (touch.access().footprint.contains(offset_bytes)) story.take(mark_of(touch));
  }
  return story;
}

std::vector<const Touch*> history_of(const Allocation& allocation, int64_t offset_bytes) {
  std::vector<const Touch*> history;
  for (const Touch& touch : allocation.touches) {
    if (touch.access().footprint.contains(offset_bytes)) history.push_back(&touch);
  }
  return history;
}

ArrayCoverage coverage_of(const Workspace& workspace, const Array& array, std::size_t gaps_wanted) {
  const Target target = target_of(workspace, array);
  const std::vector<Mark> marks = marks_of(workspace.allocation_of(array), workspace.cursor);
  const std::vector<Footprint> known = writes_among(marks, false);
  const std::vector<Footprint> possible = writes_among(marks, true);
  ArrayCoverage coverage{coverage_of(target, known, gaps_wanted)};
  if (possible.size() > known.size()) {
    Tally unwritten = coverage_of(target, possible, gaps_wanted).unwritten;
    coverage.unknown_bytes = coverage.unwritten.bytes - unwritten.bytes;
    coverage.unwritten = std::move(unwritten);
  }
  return coverage;
}

}  // namespace gridscope
