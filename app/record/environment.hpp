// The environment that makes the CUDA driver load the recorder into a program.
#pragma once

#include "app/record/options.hpp"

namespace gridscope::record {

// This process's, with the recorder's variables set. Refuses if something that it needs is missing.
std::vector<std::string> environment_for(const Options& options, const std::string& socket_path);

}  // namespace gridscope::record
