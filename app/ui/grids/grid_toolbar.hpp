// The switches above a grid's view: what is shown at all.
#pragma once

#include "app/ui/ui.hpp"
#include "gpu/world/display.hpp"
#include "gpu/world/grid_source.hpp"

namespace gridscope {

class GridToolbar {
 public:
  void draw(Ui& ui, const Pane& pane, const GridSource& grid);

 private:
  void remember(const WorldDisplay& shown, const GridSource& grid);

  WorldDisplay last_on_{.slice = SliceAxis::z};  // what each switch brings back
};

// The names of a grid's fields, or of its vectors alone.
std::vector<std::string> field_names(const GridSource& grid, bool vectors_only = false);

}  // namespace gridscope
