// Bytes whose contents a recording lacks. They hold 0xCD, and must never pass for values.
#pragma once

#include "app/workspace/workspace.hpp"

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

}  // namespace gridscope
