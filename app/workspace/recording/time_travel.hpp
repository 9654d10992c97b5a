// Looks at arrays as they were at other events.
#pragma once

#include "app/workspace/engine.hpp"

namespace gridscope {

// A copy of an array on the device.
struct ArrayCopy {
  Buffer buffer;
  ArrayView view;
};

// As it was after the event. The engine is left at its cursor.
ArrayCopy copy_at(Engine& engine, const Array& array, EventId event);

enum class Symptom { nan, inf, changed };
constexpr auto names_of(Symptom) { return std::array{"nan", "inf", "changed"}; }

struct FirstMatch {
  EventId event = 0;  // 0 for none
  int64_t flat = -1;
  int64_t count = 0;
  int64_t unknown_events = 0;
};

// For the window to report.
struct LastSearch {
  std::string array;
  Symptom symptom = Symptom::nan;
  FirstMatch match;
};

// Among the events after `after` that write the array. For NaN and infinity, the first that leaves
// more of them than there were. It moves the cursor.
FirstMatch find_first(Engine& engine, const Array& array, Symptom symptom, EventId after);

}  // namespace gridscope
