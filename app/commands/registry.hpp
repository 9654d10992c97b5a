// Where each part of the product adds its commands. registry.cpp also lists the subjects.
#pragma once

#include "app/commands/command.hpp"

namespace gridscope {

class Interpreter;

CommandTable make_command_table(Interpreter& interpreter);

}  // namespace gridscope
