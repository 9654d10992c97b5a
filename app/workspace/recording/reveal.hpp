// Arranges the workspace to show a finding, or what an event did.
#pragma once

#include "app/workspace/grids/grid_state.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

// Seeks to the event, and shows its main output.
void reveal_event(Workspace& workspace, EventId event);
// The same, but at the end of the recording if only its last state has the array's contents.
void reveal_output(Workspace& workspace, EventId event);

// Seeks to the event, selects the element and brings it into view. With `beside_input`, the second
// pane has the input that is most like the array, at the same element.
void reveal_cause(Workspace& workspace, EventId event, const Array& array, int64_t flat,
                  bool beside_input);

// Shows the bytes that it is about, as they were then.
void reveal_finding(Workspace& workspace, const Finding& finding);
// Shows a grid of the recording, as it was at the end of its last step.
void reveal_grid(Workspace& workspace, const UserGrid& grid);

}  // namespace gridscope
