// Takes the workspace through a lesson's steps.
#pragma once

#include "app/commands/interpreter.hpp"
#include "app/lessons/lesson.hpp"

namespace gridscope {

// It holds commands, so it is never saved: opening a capture runs nothing.
struct LessonState {
  std::shared_ptr<const Lesson> lesson;  // null while none is open
  int position = 0;
  bool revealed = false;
  // With the live values as they were when each appeared.
  std::string prompt;
  std::string reveal;
  std::string answer;
  std::string guess;

  const LessonStep& step() const { return lesson->steps[position]; }
  bool is_last() const { return position + 1 == std::ssize(lesson->steps); }
  // Numbers need agree to three digits only.
  bool guessed_right() const;
};

// Whether the open step's `until` block succeeds. It leaves the workspace as it is.
bool task_is_done(Engine& engine);

class LessonPlayer {
 public:
  explicit LessonPlayer(Interpreter& interpreter) : interpreter_(interpreter) {}

  // Refuses if no lesson is open.
  const LessonState& state() const;
  // Empties the workspace, and does the steps before this one.
  void start(const std::shared_ptr<const Lesson>& lesson, int position);
  // Does the task, unless the learner has, and shows what follows the rule.
  void reveal();
  // Reveals the step, or if it is revealed goes to the next.
  void advance();

 private:
  void enter(int position);

  Interpreter& interpreter_;
};

}  // namespace gridscope
