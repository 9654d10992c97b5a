// The rules for a name that is to last in a capture, and be typed in a command.
#pragma once

#include <string>

namespace gridscope {

// The text as replies and captures hold it: with U+FFFD for what is not UTF-8.
std::string as_utf8(const std::string& text);

// Refuses a name that a command could not spell.
void check_spelling(const std::string& name);

}  // namespace gridscope
