#include "app/workspace/grids/grid_steps.hpp"

#include "app/workspace/arrays/array_steps.hpp"

namespace gridscope {
namespace {

std::vector<Array> arrays_of(const Workspace& workspace, const UserGrid& grid) {
  std::vector<Array> arrays;
  for (const std::string& name : grid.parts_at(workspace.cursor).arrays()) {
    if (const Array* array = workspace.arrays.find(name)) arrays.push_back(*array);
  }
  return arrays;
}

}  // namespace

bool has_steps(const Workspace& workspace, const UserGrid& grid) {
  return !workspace.recording.program.empty() ||
         std::ranges::any_of(grid.parts.arrays(), [&](const std::string& name) {
           return workspace.get<ArraySteps>().find(name) != nullptr;
         });
}

EventId previous_step(const Workspace& workspace, const UserGrid& grid) {
  if (grid.steps.size() > 1) {
    const int64_t taken = grid.steps_until(workspace.cursor);
    return taken < 2 ? 0 : grid.steps[taken - 2].event;
  }
  // Its arrays may be read one after the other, so it was whole when the last of them had come.
  EventId whole = 0;
  EventId previous = 0;
  EventId latest = 0;
  for (const Array& array : arrays_of(workspace, grid)) {
    const StepList* list = workspace.get<ArraySteps>().find(array.name);
    const int64_t taken = list != nullptr ? list->count_until(workspace.cursor) : 0;
    const EventId last =
        taken > 0 ? list->steps[taken - 1].event : last_change(workspace, array, workspace.cursor);
    whole = std::max(whole, list != nullptr                       ? list->steps[0].event
                            : workspace.recording.program.empty() ? last
                                                                  : workspace.from(array));
    latest = std::max(latest, last);
    if (taken > 1) previous = std::max(previous, list->steps[taken - 2].event);
  }
  if (!workspace.recording.program.empty() && previous == 0) previous = latest - 1;
  previous = std::max(previous, whole);
  return previous < latest ? previous : 0;
}

EventId next_write(const Workspace& workspace, const Array& array) {
  if (const StepList* list = workspace.get<ArraySteps>().find(array.name)) {
    const int64_t taken = list->count_until(workspace.cursor);
    if (taken < list->steps.size()) return list->steps[taken].event;
  }
  const AccessList& list = workspace.allocation_of(array).accesses;
  const ByteRange span = array.layout.span();
  const int64_t end = array.until != 0 ? list.count_until(array.until) : list.size();
  for (int64_t i = list.count_until(std::max(workspace.cursor, array.from - 1)); i < end; ++i) {
    const IndexEntry& entry = list.entry(i);
    if (entry.writes() && entry.span().begin < span.end && entry.span().end > span.begin)
      return entry.event();
  }
  return 0;
}

EventId next_step(const Workspace& workspace, const UserGrid& grid) {
  if (grid.steps.size() > 1) {
    const int64_t taken = grid.steps_until(workspace.cursor);
    return taken < grid.steps.size() ? grid.steps[taken].event : 0;
  }
  EventId next = 0;
  for (const Array& array : arrays_of(workspace, grid)) {
    const EventId own = next_write(workspace, array);
    if (own != 0 && (next == 0 || own < next)) next = own;
  }
  return next;
}

EventId first_step(const Workspace& workspace, const UserGrid& grid) {
  if (!grid.steps.empty()) return grid.steps[0].event;
  EventId first = 1;
  for (const Array& array : arrays_of(workspace, grid))
    first = std::max(first, first_step(workspace, array));
  return first;
}

EventId first_step(const Workspace& workspace, const Array& array) {
  const StepList* list = workspace.get<ArraySteps>().find(array.name);
  return list != nullptr ? list->steps[0].event : workspace.from(array);
}

}  // namespace gridscope
