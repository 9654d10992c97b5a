// What the views and panels of an array share: its slice in words, its links, keys and legend.
#pragma once

#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/arrays/appearance.hpp"
#include "gpu/array/statistics.hpp"

namespace gridscope {

// Null where the focused pane shows something else.
const Array* focused_array(const Ui& ui);
// The same, where its values are drawn as cells or as a line.
const Array* pictured_array(const Ui& ui);

// An array with its appearance, as of one moment.
struct ShownArray {
  Array array;
  Appearance look;

  static ShownArray of(const Workspace& workspace, const Array& array) {
    return {array, appearance_of(workspace, array)};
  }

  // For a Query. It leaves out the position inside the slice, which follows the selection.
  std::string key(const Workspace& workspace) const;
  // "NAME --at 1,2", for `select`, `jump` and `display`.
  std::string at(const Index& index) const;
  // The element that a cell stands for: of the first channel shown, where bands are channels.
  Index index_of_cell(int64_t flat) const;
  bool holds(const Slicing& slicing, const Index& index) const;
  // "[3, :, :]": numbers for the axes in `fixed`.
  std::string slice_text(const Index& index, const std::function<bool(int axis)>& fixed) const;

  // The element that another view points at, if it is one of this array or of a compared one.
  std::optional<Index> hovered_elsewhere(const Ui& ui) const;
  // Tells the other views and the status bar that the pointer is on this element.
  void point_at(Ui& ui, const Index& index, const std::string& value) const;
  // The keys that mean the same in every view: slices, and jumps to NaN and to the extremes.
  void take_keys(Ui& ui) const;

  std::string band_title(const Workspace& workspace) const;
  void draw_toolbar(Ui& ui, const Slicing& slicing, const ArrayStatistics& statistics) const;
};

// NaN, the infinities and never-written elements, where the array has any.
std::vector<LegendEntry> special_entries(const Palette& palette, const ArrayStatistics& statistics);

// At most `most` characters, by dropping digits of a float; empty where it cannot be done.
std::string fitted_number(Number number, int most);

// A slider with buttons for single steps. It returns multiples of `step`.
std::optional<int64_t> stepped_slider(std::string_view label, int64_t value, int64_t least,
                                      int64_t most, int64_t step = 1);

}  // namespace gridscope
