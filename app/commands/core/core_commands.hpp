// The commands that belong to no one subject, and those that make and read arrays.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"

namespace gridscope {

class Interpreter;

void add_allocation_commands(CommandTable& table);
void add_element_commands(CommandTable& table);
void add_workspace_commands(CommandTable& table);
void add_timeline_commands(CommandTable& table, Interpreter& interpreter);
void add_presentation_commands(CommandTable& table, Interpreter& interpreter);
void add_script_commands(CommandTable& table, Interpreter& interpreter);

Subject array_subject();
Subject timeline_subject();
Subject scene_subject();

}  // namespace gridscope
