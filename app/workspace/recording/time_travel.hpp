// Looks at arrays as they were at other events.
#pragma once

#include "app/workspace/known_part.hpp"
#include "gpu/array/onset.hpp"

namespace gridscope {

// A copy of the array's known part, as it was after the event. The engine is left at its cursor.
HeldView copy_at(Engine& engine, const Array& array, EventId event);

// The same at the cursor of another engine, brought onto the device.
HeldView copy_to(Device& device, Engine& other, const Array& array);

// Moves the cursor, and takes it back at the end of the scope.
class Excursion {
 public:
  explicit Excursion(Engine& engine) : engine_(engine), cursor_(engine.workspace.cursor) {}
  Excursion(const Excursion&) = delete;
  Excursion& operator=(const Excursion&) = delete;
  ~Excursion() { engine_.workspace.cursor = cursor_; }

  // Refuses an array whose memory a subject owns. Memory stays where it is at the end, so the
  // caller is a command that travels, or has an engine of its own.
  void go(const Array& array, EventId event);

 private:
  Engine& engine_;
  EventId cursor_;
};

struct FirstMatch {
  EventId event = 0;  // 0 for none
  int64_t flat = -1;
  int64_t count = 0;
  int64_t unknown_events = 0;
  std::string array;
};

// For the window to report.
struct LastSearch {
  std::string array;  // empty for a search of all
  Symptom symptom = Symptom::nan;
  FirstMatch match;
};

// Among the events after `after` that write the array, the first that gives the symptom to an
// element without it. It is an Excursion. Refuses to look for a NaN or an infinity in integers.
FirstMatch find_first(Engine& engine, const Array& array, Symptom symptom, EventId after);
// Among all arrays that have a type. A NaN or an infinity counts only where it is computed or
// copied in, and not where it is filled in on purpose or passed on.
FirstMatch find_first(Engine& engine, Symptom symptom, EventId after);

}  // namespace gridscope
