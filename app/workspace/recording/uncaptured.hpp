// Bytes whose contents a recording lacks. They hold 0xCD, and must never pass for values.
#pragma once

#include "app/workspace/engine.hpp"

namespace gridscope {

inline bool is_uncaptured(const Access& access) {
  return access.certainty == Certainty::unknown && access.fill.has_value();
}

// For a legend, whose one pattern stands for both in a recording.
const char* no_value_label(const Workspace& workspace);

// Disjoint pieces of the array's span, after the event.
std::vector<Footprint> uncaptured_pieces(const Workspace& workspace, const Array& array,
                                         EventId event);
// Of the array's elements.
int64_t uncaptured_bytes(const Workspace& workspace, const Array& array, EventId event);

// A view, with the device memory that only it needs.
struct HeldView {
  ArrayView view;
  Buffer copy;  // of the array's bytes; empty where the view shows them in place
  Buffer gap_table;
  int64_t unknown_bytes = 0;

  // Gives the view the gaps that the array has after the event.
  void leave_out_uncaptured(Device& device, const Workspace& workspace, const Array& array,
                            EventId event);
};

// The array at the cursor, with its uncaptured bytes as gaps. Whatever answers a question about
// values starts from this.
HeldView known_part(Engine& engine, const Array& array);
HeldView known_part(Engine& engine, std::string_view name);

}  // namespace gridscope
