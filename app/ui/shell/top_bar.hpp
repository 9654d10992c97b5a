// The menus, the simulation's transport and the device's name, with their keys.
#pragma once

#include "app/ui/shell/layout.hpp"

namespace gridscope {

class TopBar {
 public:
  void draw(Ui& ui, WindowLayout& layout, double frame_ms);
  bool wants_to_quit() const { return wants_to_quit_; }

 private:
  void draw_menus(Ui& ui, WindowLayout& layout);

  bool shows_keys_ = false;
  bool wants_to_quit_ = false;
};

}  // namespace gridscope
