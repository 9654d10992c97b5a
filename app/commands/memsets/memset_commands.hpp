// The commands and subjects of memsets, byte states and graphs.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"

namespace gridscope {

void add_memset_commands(CommandTable& table);
void add_graph_commands(CommandTable& table);

Subject graph_subject();
// It has no names: it keeps the memory maps' settings, and the findings of the timeline.
Subject memory_map_subject();

}  // namespace gridscope
