// The small parts of a workspace (findings, panes, selection) as JSON in a capture.
#pragma once

#include "app/capture/json.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

Json array_to_json(const Array& array);
// Refuses an array that does not fit its allocation in the workspace.
Array array_from_json(const Json& json, const Workspace& workspace);

// Adds it, unless it does not fit, or its name is taken.
void load_array(Array array, Workspace& workspace);

Json workspace_to_json(const Workspace& workspace);
// The workspace has its events, allocations and arrays already. Refuses what does not agree with
// them.
void workspace_from_json(const Json& json, Workspace& workspace);

// All but its namings and the writes of its threads, which have tables.
Json recording_to_json(const Recording& recording);
Recording recording_from_json(const Json& json, const Trace& trace);

}  // namespace gridscope
