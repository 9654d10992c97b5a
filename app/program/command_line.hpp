// The program's arguments.
#pragma once

#include <functional>

namespace gridscope {

// What they ask for, ready to run. It returns the exit status.
std::function<int()> parse_command_line(int argc, char** argv);

}  // namespace gridscope
