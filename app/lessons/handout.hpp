// A lesson as one HTML file that needs nothing else.
#pragma once

#include "app/lessons/lesson.hpp"

namespace gridscope {

// With its live values filled in.
struct HandoutStep {
  std::string title;
  std::string prompt;
  std::string reveal;
  std::vector<std::byte> png;
};

std::string handout_html(const Lesson& lesson, const std::vector<HandoutStep>& steps);

}  // namespace gridscope
