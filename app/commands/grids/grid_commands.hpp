// The `grid` commands, and users' grids as a subject.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"
#include "app/workspace/grids/grid_state.hpp"

namespace gridscope {

void add_grid_query_commands(CommandTable& table);
void add_grid_view_commands(CommandTable& table);
void add_user_grid_commands(CommandTable& table);
Subject grid_subject();

void check_new_grid_name(const Workspace& workspace, const std::string& name);
// Replies as `grid new`.
Json add_grid(Engine& engine, UserGrid grid);

}  // namespace gridscope
