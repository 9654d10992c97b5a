// The moments at which a user's grid moves on: the files of a series, reloads, or a recording's.
#pragma once

#include "app/workspace/grids/grid_state.hpp"

namespace gridscope {

// Whether it has a previous state at any time, be it an empty one.
bool has_steps(const Workspace& workspace, const UserGrid& grid);
// The event after which it was a step behind the cursor; 0 at its first step.
EventId previous_step(const Workspace& workspace, const UserGrid& grid);
// The next event after the cursor that changes it; 0 if none does.
EventId next_step(const Workspace& workspace, const UserGrid& grid);
EventId first_step(const Workspace& workspace, const UserGrid& grid);

// The same for the writes to an array.
EventId next_write(const Workspace& workspace, const Array& array);
EventId first_step(const Workspace& workspace, const Array& array);

}  // namespace gridscope
