#include "app/workspace/arrays/array_steps.hpp"

namespace gridscope {

int64_t StepList::count_until(EventId event) const {
  return count_while(steps.size(), [&](int64_t i) { return steps[i].event <= event; });
}

EventId last_change(const Workspace& workspace, const Array& array, EventId until) {
  return workspace.allocation_of(array).version_of(array.layout.span(), until)->id;
}

void add_step(Workspace& workspace, const Array& array, EventId event, bool is_series) {
  StepList& list = workspace.edit<ArraySteps>().by_array[array.name];
  if (!list.steps.empty()) {
    const ArrayStep& last = list.steps.back();
    list.changes_layout = list.changes_layout || last.allocation != array.allocation ||
                          last.type != array.type || last.layout != array.layout;
  }
  list.steps.push_back({event, array.allocation, array.type, array.layout});
  list.is_series = is_series;
}

Array array_at_step(const Workspace& workspace, Array array, EventId event) {
  const StepList* list = workspace.get<ArraySteps>().find(array.name);
  if (list == nullptr || !list->changes_layout) return array;
  const ArrayStep& step = list->steps[std::max<int64_t>(list->count_until(event), 1) - 1];
  array.has_channels = array.has_channels && step.layout.rank == array.layout.rank;
  array.allocation = step.allocation;
  array.type = step.type;
  array.layout = step.layout;
  return array;
}

void follow_steps(Workspace& workspace) {
  for (const auto& [name, list] : workspace.get<ArraySteps>().by_array) {
    const Array* array = list.changes_layout ? workspace.arrays.find(name) : nullptr;
    if (array == nullptr) continue;
    Array now = array_at_step(workspace, *array, workspace.cursor);
    if (now.allocation == array->allocation && now.type == array->type &&
        now.layout == array->layout)
      continue;
    const Selection& selected = workspace.selection;
    if (selected.array == name &&
        (selected.flat < 0 || selected.flat >= now.layout.count() ||
         now.layout.offset_of_flat(selected.flat) != selected.offset_bytes))
      workspace.selection = {};
    workspace.arrays.put(std::move(now));
  }
}

}  // namespace gridscope
