// The window's fixture, with a way to point at the cells of the first pane.
#pragma once

#include "tests/support/ui/ui_test.hpp"

namespace gridscope {

class ArrayUiTest : public UiTest {
 protected:
  void show(const std::string& lines) {
    run(lines);
    settle();
  }

  // The middle of a cell, in a plane of this size.
  ImVec2 cell(double x, double y, double columns, double rows, const char* view = "array cells") {
    const Area area = area_of(view);
    const Viewport viewport =
        Viewport::of(workspace().panes[0].flat, columns, rows, area.width(), area.height());
    return area.min + ImVec2(viewport.pixel_x(x + 0.5), viewport.pixel_y(y + 0.5));
  }

  Index selected() {
    const Selection& selection = workspace().selection;
    if (selection.flat < 0) return {-1};
    return workspace().arrays.at(selection.array).layout.index_of_flat(selection.flat);
  }
};

}  // namespace gridscope
