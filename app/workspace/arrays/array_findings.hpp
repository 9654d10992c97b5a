// The mistakes that show in an array's layout alone: reading padding, and misalignment.
#pragma once

#include "app/workspace/workspace.hpp"

namespace gridscope {

// They follow from the layouts as they are now, so mending a view withdraws its finding.
std::vector<Finding> layout_findings(const Workspace& workspace, const Array& array);

}  // namespace gridscope
