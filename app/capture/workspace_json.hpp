// The small parts of a workspace (arrays, findings, panes, selection) as JSON in a capture.
#pragma once

#include "app/capture/json.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

Json array_to_json(const Array& array);
// Refuses an array that does not fit its allocation in the workspace.
Array array_from_json(const Json& json, const Workspace& workspace);

Json workspace_to_json(const Workspace& workspace);
// The workspace has its events and allocations already. Refuses what does not agree with them.
void workspace_from_json(const Json& json, Workspace& workspace);

}  // namespace gridscope
