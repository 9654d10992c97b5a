// A workspace's textures as JSON in a capture. A recording has them too.
#pragma once

#include "app/capture/json.hpp"
#include "app/workspace/workspace.hpp"

namespace gridscope {

Json textures_to_json(const Workspace& workspace);  // null for nothing to save
// `check_name` refuses a name that is not free.
void load_textures(const Json& json, Workspace& workspace,
                   void (*check_name)(const Workspace&, const std::string&));

}  // namespace gridscope
