// Which axes are rows and columns, which are tiled, and where the others are sliced.
#include "app/ui/arrays/array_parts.hpp"
#include "app/ui/arrays/shown_array.hpp"

namespace gridscope {
namespace {

enum class Role { rows, columns, tiles, slice };
constexpr auto names_of(Role) { return std::array{"rows", "cols", "tiles", "slice"}; }

Role role_of(const Slicing& slicing, int axis) {
  if (axis == slicing.row_axis) return Role::rows;
  if (axis == slicing.column_axis) return Role::columns;
  return slicing.is_fixed(axis) ? Role::slice : Role::tiles;
}

std::string flags_for(const Slicing& slicing, int axis, Role role) {
  if (role == Role::rows) return fmt::format("--rows {}", axis);
  if (role == Role::columns) return fmt::format("--columns {}", axis);
  std::vector<int> tiled = slicing.tiled_axes;
  std::erase(tiled, axis);
  if (role == Role::tiles) tiled.push_back(axis);
  const char* release = axis == slicing.row_axis      ? "--rows none "
                        : axis == slicing.column_axis ? "--columns none "
                                                      : "";
  return fmt::format("{}--tile {}", release,
                     tiled.empty() ? "none" : fmt::to_string(fmt::join(tiled, ",")));
}

class AxesPanel : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Array* array = pictured_array(ui);
    return array != nullptr && array->layout.rank >= 2;
  }

  void draw(Ui& ui) override {
    const ShownArray shown = ShownArray::of(ui.workspace(), *pictured_array(ui));
    const Layout& layout = shown.array.layout;
    const Slicing& slicing = shown.look.slicing;
    const Slicing seen = ui.focused_pane().view == "plot" ? line_through(slicing) : slicing;
    for (int axis = 0; axis < layout.rank; ++axis) {
      if (const auto role = choice_row(fmt::format("Axis {}", axis), role_of(slicing, axis))) {
        ui.post(
            fmt::format("display {} {}", quote(shown.array.name), flags_for(slicing, axis, *role)));
      }
    }
    const int rank = layout.rank - (bands_are_channels(shown.array, slicing) ? 1 : 0);
    for (int axis = 0; axis < rank; ++axis) {
      if (!seen.is_fixed(axis) || layout.extents[axis] == 1) continue;
      const auto moved = stepped_slider(fmt::format("Slice of {}", axis), slicing.at[axis], 0,
                                        layout.extents[axis] - 1);
      if (!moved) continue;
      Index at = slicing.at;
      at[axis] = *moved;
      ui.post_latest("slice", "display " + shown.at(at));
    }
  }
};

}  // namespace

void add_axes_panel(Parts& parts) { parts.add_panel<AxesPanel>("Axes", Place::inspector); }

}  // namespace gridscope
