// The menus, the simulation's transport and the device's name, with their keys.
#pragma once

#include "app/commands/core/scenes.hpp"
#include "app/ui/shell/layout.hpp"

namespace gridscope {

class TopBar {
 public:
  void draw(Ui& ui, WindowLayout& layout, double frame_ms);
  bool wants_to_quit() const { return wants_to_quit_; }

 private:
  void draw_menus(Ui& ui, WindowLayout& layout);
  void draw_scenes(Ui& ui) const;

  std::vector<SceneFile> scenes_ = list_scenes();
  bool shows_keys_ = false;
  bool wants_to_quit_ = false;
};

}  // namespace gridscope
