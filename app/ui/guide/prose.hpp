// Markdown as wrapped text, with its bold words, code and lists.
#pragma once

#include <string>

namespace gridscope {

void draw_prose(const std::string& markdown);

}  // namespace gridscope
