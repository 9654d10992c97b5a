// The commands that make, sample and explain textures.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"

namespace gridscope {

void add_texture_commands(CommandTable& table);
void add_sampling_commands(CommandTable& table);

Subject texture_subject();

}  // namespace gridscope
