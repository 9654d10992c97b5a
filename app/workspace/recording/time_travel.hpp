// Looks at arrays as they were at other events.
#pragma once

#include "app/workspace/known_part.hpp"
#include "gpu/array/onset.hpp"

namespace gridscope {

// A copy of the array's known part, as it was after the event. The engine is left at its cursor.
HeldView copy_at(Engine& engine, const Array& array, EventId event);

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

// Among the events after `after` that write the array, the first that gives the symptom to an
// element without it. It moves the cursor. Refuses to look for a NaN or an infinity in integers.
FirstMatch find_first(Engine& engine, const Array& array, Symptom symptom, EventId after);

}  // namespace gridscope
