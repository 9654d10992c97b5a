// Reads a source file of a recorded program.
#pragma once

#include <string>
#include <vector>

namespace gridscope {

// Without their ends, and cut where they are very long. None, unless it is an ordinary file of at
// most 16 MiB.
std::vector<std::string> read_source_lines(const std::string& path);

}  // namespace gridscope
