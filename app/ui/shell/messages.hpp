// What the window says of its own accord: the status bar, a refused command, a lost device.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

class Messages {
 public:
  void draw_status(Ui& ui);
  // Over the top of the area, until it is closed or another command succeeds.
  void draw_refusal(Ui& ui, const Area& area);
  void dismiss_refusal(const Ui& ui) { dismissed_entries_ = ui.published().log.size(); }
  void draw_device_loss(Ui& ui);

 private:
  bool draw_progress(Ui& ui);

  int64_t dismissed_entries_ = 0;
  double idle_at_seconds_ = 0;
  Ticket last_done_ = 0;
  uint64_t last_revision_ = 0;
  bool shows_device_loss_ = true;
};

}  // namespace gridscope
