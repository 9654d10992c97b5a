// What is worth seeing first in a recording.
#pragma once

#include "app/trace/trace.hpp"

namespace gridscope {

// The largest array that the event wrote, or else read; null if there is none.
const Array* main_array_of(const Trace& trace, EventId event);

// The last kernel up to the event that wrote an array, or else the last copy or memset; 0 if none.
EventId last_output(const Trace& trace, EventId until);

// At the cursor: the first array that the program named, or else that of the last output. Empty if
// there is none.
std::string most_telling_array(const Trace& trace);

}  // namespace gridscope
