// What the grid's panels share: the grid in focus, what they read of it, and how they write it.
#pragma once

#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/grids/grid_inspection.hpp"
#include "app/workspace/grids/grid_state.hpp"

namespace gridscope {

// Empty unless the focused pane shows a grid.
std::string grid_in_focus(const Ui& ui);
WorldPick::Kind selected_kind(const Ui& ui);

// Of the grid in focus, perhaps a frame late; null until there is one.
const GridFacts* read_facts(Ui& ui);
const SelectionReport* read_selection(Ui& ui);

// Posts a `grid` command, such as "display --slice z", for that grid.
void post_to(Ui& ui, const std::string& grid, const std::string& command);
void select_in_focus(Ui& ui, std::string_view flag, glm::ivec3 at, int dim);

inline std::string format_as(const WorldPick& pick) {
  return key_of(int(pick.kind), pick.at.x, pick.at.y, pick.at.z, pick.particle);
}
std::string format_as(const WorldDisplay& shown);

// Posts flags of `display` for an array in the pane, or of `grid display` for a grid. Of those with
// one `drag`, only the last counts.
void post_display(Ui& ui, const Pane& pane, const std::string& flags, const std::string& drag = "");

std::string coordinates_text(glm::ivec3 at, int dim);  // "(3, -1, 2)"
std::string vector_text(glm::vec3 vector, int dim);
// Floats have this many digits, or with 0 as many as tell them apart. Integers are exact.
std::string value_text(const GridField& field, const FieldValue& value, int digits = 4);
// A scalar as it is; the length of a vector.
double magnitude_of(const FieldValue& value);
Rgba color_of(BlockChange change, ThemeName theme);

}  // namespace gridscope
