// Users' grids, their display settings and the selection as JSON in a capture. A recording has
// grids too.
#pragma once

#include "app/capture/json.hpp"
#include "app/workspace/grids/grid_state.hpp"

namespace gridscope {

Json grids_to_json(const Workspace& workspace);
void load_grids(const Json& saved, Workspace& workspace);

void to_json(Json& json, const WorldDisplay& display);
void from_json(const Json& json, WorldDisplay& display);

// Each refuses a setting that a command or a file may not have.
void check_cell_width(double cell_width);
void check_display(const WorldDisplay& display);
// From "b,z,y,x" and the like to a letter for each column.
std::string columns_from(const std::string& spelled);

}  // namespace gridscope
