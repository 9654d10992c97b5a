// The pages of the Texture panel. Each fills the room that is left in its window.
#pragma once

#include "app/ui/textures/shown_texture.hpp"

namespace gridscope {

// Fetches along a line through the probe, and the same close up, where the staircase shows.
class LinePage {
 public:
  void draw(Ui& ui, const Texture& texture);

  struct Lines {
    Profile wide;
    Profile close;
    std::vector<double> compared;  // the other pane's values along `wide`, if it has the axis
  };

 private:
  Query<Lines> lines_;
};

// Requested beside effective, and the other pane's too.
void draw_settings_page(Ui& ui, const Texture& texture);
// The description's fields over the bytes that they cover.
void draw_memory_page(Ui& ui, const ProbeReport& report);
void draw_speed_page(Ui& ui);

}  // namespace gridscope
