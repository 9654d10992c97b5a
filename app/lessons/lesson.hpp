// A lesson as its Markdown file gives it. docs/lessons.md describes the format.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gridscope {

struct LessonCommands {
  int line = 0;  // of the first
  std::string text;

  bool empty() const { return text.empty(); }
};

struct LessonStep {
  std::string title;
  int line = 0;
  std::string prompt;  // Markdown, before the rule
  std::string reveal;  // after it
  LessonCommands setup;
  LessonCommands solution;  // what "Show me" runs
  LessonCommands check;     // succeeds once the learner has done the task
  std::string prediction;   // the live value that the learner guesses; empty for none
  std::string highlight;    // a control's landmark
};

struct Lesson {
  std::string name;  // the file's, without a leading number or .md
  std::filesystem::path path;
  std::string title;
  std::string summary;  // Markdown
  std::vector<LessonStep> steps;
};

// Runs nothing. Refuses a file that breaks the format, naming the line.
Lesson read_lesson(const std::filesystem::path& path);
// Those in assets/lessons, in the order of their files' names.
std::vector<Lesson> built_in_lessons();

}  // namespace gridscope
