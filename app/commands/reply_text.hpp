// Replies and help as people read them, in a terminal or the console.
#pragma once

#include "app/commands/command.hpp"

namespace gridscope {

// A line for each key, without the last line end; empty if the reply says nothing but "ok".
std::string reply_text(const Json& reply);

// Every command's usage, or the usage and summary of those whose names start with the words.
std::string help_text(const CommandTable& table, const Words& words);

// docs/commands.md
std::string reference_page(const CommandTable& table);

}  // namespace gridscope
