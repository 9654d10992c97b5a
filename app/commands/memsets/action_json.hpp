// Memsets, copies and kernels as captures hold them.
#pragma once

#include "app/capture/json.hpp"
#include "app/workspace/memsets/action.hpp"

namespace gridscope {

Json save_action(const Action& action);
// Its numbers need no check here: an action is checked against its arrays at every use.
Action load_action(const Json& saved);

}  // namespace gridscope
