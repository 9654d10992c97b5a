// The ranges that the program opens through NVTX, which loads the recorder as its tool.
#pragma once

#include <string>
#include <vector>

namespace gridscope::record {

// Those of the process and then those of this thread, outermost first.
std::vector<std::string> open_nvtx_ranges();

}  // namespace gridscope::record
