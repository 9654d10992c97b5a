// What the `grid` commands share: their arguments, and blocks, nodes and particles as replies.
#pragma once

#include "app/capture/grid_json.hpp"
#include "app/commands/command.hpp"
#include "app/workspace/grids/grid_inspection.hpp"

namespace gridscope {

// `--grid`, or else the current one.
std::string grid_named(const Workspace& workspace, const Arguments& arguments);
// Block or node coordinates, one for each of the grid's dimensions.
glm::ivec3 coordinates_of(const Arguments& arguments, std::string_view flag, int dim);

void check_has_previous(const World& world, const std::string& name);

Json block_reply(Device& device, const World& world, glm::ivec3 block);
Json node_reply(Device& device, const World& world, glm::ivec3 node);
// Refuses an id that no particle has.
Json particle_reply(Device& device, const World& world, int64_t id);

}  // namespace gridscope
