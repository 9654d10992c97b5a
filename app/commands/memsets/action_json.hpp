// Memsets, copies and kernels as captures hold them.
#pragma once

#include "app/capture/json.hpp"
#include "app/workspace/memsets/action.hpp"

namespace gridscope {

Json save_action(const Action& action);
// An action is checked against its arrays at every use, so this only sees that it can be shown.
Action load_action(const Workspace& workspace, const Json& saved);

}  // namespace gridscope
