// The one or two views in the middle of the window, each under its title bar.
#pragma once

#include "app/ui/panel.hpp"
#include "app/ui/shell/layout.hpp"

namespace gridscope {

class Panes {
 public:
  void draw(Ui& ui, const Area& area, WindowLayout& layout, bool with_titles);

 private:
  void draw_pane(Ui& ui, int pane, const Area& area, bool with_title);
  // Null if no view has the name.
  View* view_in(int pane, const std::string& name);

  std::array<std::map<std::string, std::unique_ptr<View>>, 2> views_;
};

}  // namespace gridscope
