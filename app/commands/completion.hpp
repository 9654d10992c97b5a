// What may follow in a command line that is being typed.
#pragma once

#include "app/commands/command.hpp"

namespace gridscope {

struct Completion {
  const Command* command = nullptr;  // once its name is whole
  Words candidates;                  // for the last word: command words, flags, choices or names
  std::string line;                  // with the last word carried as far as they all agree
};

Completion complete(const CommandTable& table, const Workspace& workspace, std::string_view line);

}  // namespace gridscope
