// The open lesson, beside the views: it explains, asks, waits for the learner, and reveals.
#pragma once

#include "app/commands/lessons/lesson_player.hpp"
#include "app/ui/query.hpp"

namespace gridscope {

class LessonPanel {
 public:
  static bool applies(const Workspace& workspace) {
    return workspace.get<LessonState>().lesson != nullptr;
  }

  void draw(Ui& ui);
  // Rings the control that the step names. Call it after everything else is drawn.
  static void draw_highlight(Ui& ui);

 private:
  void draw_step(Ui& ui, const LessonState& state);
  void draw_buttons(Ui& ui, const LessonState& state);
  void watch_task(Ui& ui);

  Query<bool> done_;
  Ticket moved_ = 0;
  std::string guess_;
  std::string drawn_key_;
};

}  // namespace gridscope
