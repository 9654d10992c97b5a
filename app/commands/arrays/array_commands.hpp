// The commands that bring arrays in and out of files, measure them, and choose how they look.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"
#include "app/workspace/arrays/array_state.hpp"

namespace gridscope {

void add_file_commands(CommandTable& table);
void add_measure_commands(CommandTable& table);
void add_display_commands(CommandTable& table);

// Saves ArrayState, keeps it to arrays that exist, and derives the findings of layouts.
Subject array_state_subject();

Json appearance_to_json(const Appearance& look);
std::array<double, 2> range_from(const Arguments& arguments);  // --range

// Works the errors out again after an array of the comparison has changed.
void refresh_comparison(Engine& engine);

// Refuses if a subject, such as a texture, relies on the array's present layout.
void check_layout_may_change(const Workspace& workspace, const Array& array);

}  // namespace gridscope
