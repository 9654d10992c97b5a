// Arrays that are read anew from time to time, from the files of a series or by a reload. Each time
// is a step, and may bring another shape.
#pragma once

#include "app/workspace/workspace.hpp"

namespace gridscope {

struct ArrayStep {
  EventId event = 0;  // that read it
  AllocationId allocation = 0;
  Type type;
  Layout layout;
};

struct StepList {
  SharedList<ArrayStep> steps;  // by rising event
  bool is_series = false;
  bool changes_layout = false;  // or its allocation

  // How many have been taken by then.
  int64_t count_until(EventId event) const;
};

struct ArraySteps {
  std::map<std::string, StepList> by_array;

  const StepList* find(const std::string& array) const {
    const auto found = by_array.find(array);
    return found == by_array.end() ? nullptr : &found->second;
  }
  bool has_series() const {
    return std::ranges::any_of(by_array, [](const auto& entry) { return entry.second.is_series; });
  }
};

// The last event up to `until` that wrote in the array's span, or else made its allocation.
EventId last_change(const Workspace& workspace, const Array& array, EventId until);
void add_step(Workspace& workspace, const Array& array, EventId event, bool is_series = false);
// With the shape that it has after the event.
Array array_at_step(const Workspace& workspace, Array array, EventId event);
// Gives each array the shape that it has at the cursor.
void follow_steps(Workspace& workspace);

}  // namespace gridscope
