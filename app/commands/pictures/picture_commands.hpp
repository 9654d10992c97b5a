// Commands that label the window, and take pictures and movies of it.
#pragma once

#include "app/commands/interpreter.hpp"
#include "app/commands/subject.hpp"

namespace gridscope {

void add_capture_commands(CommandTable& table, Interpreter& interpreter);
void add_label_commands(CommandTable& table);
Subject label_subject();

}  // namespace gridscope
