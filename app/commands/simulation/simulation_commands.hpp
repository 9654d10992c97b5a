// The `sim` commands, and the simulation as a subject.
#pragma once

#include "app/commands/command.hpp"
#include "app/commands/subject.hpp"
#include "app/workspace/simulation/live_simulation.hpp"

namespace gridscope {

void add_scene_commands(CommandTable& table);
void add_body_commands(CommandTable& table);
void add_collider_commands(CommandTable& table);
void add_step_commands(CommandTable& table);
Subject simulation_subject();

// A vector has as many components as the simulation has dimensions.
glm::dvec3 vector_of(const Arguments& arguments, std::string_view flag, int dim,
                     std::optional<glm::dvec3> fallback = {});
Json vector_reply(glm::dvec3 vector, int dim);
double positive(const Arguments& arguments, std::string_view flag);

struct Corners {
  glm::dvec3 min;
  glm::dvec3 max;
};
Corners corners_of(const Arguments& arguments, int dim);  // --min and --max

// Moves and scales points as --fit and --center say. Returns their bounds.
Corners place(std::vector<glm::vec3>& points, const Arguments& arguments, int dim);

// Where the name is among a scene's materials or colliders; their count if it is not.
std::size_t position_of(const auto& list, const std::string& name) {
  return std::ranges::find_if(list, [&](const auto& each) { return each.name == name; }) -
         list.begin();
}
// Refuses a name that is not there.
std::size_t require_name(const auto& list, const std::string& name, std::string_view kind) {
  const std::size_t position = position_of(list, name);
  if (position < list.size()) return position;
  Words names;
  for (const auto& each : list) names.push_back(each.name);
  if (names.empty()) refuse("there is no {0} '{1}'; make one with `sim {0}`", kind, name);
  refuse("there is no {} '{}'; there are: {}", kind, name, fmt::join(names, ", "));
}
void check_part_name(const std::string& name);

Json material_reply(const Material& material);
Json collider_reply(const Collider& collider, const Moment& moment);

// Logs the change under the command's own words.
void apply_scene(Engine& engine, const Scene& scene, const Arguments& arguments);

}  // namespace gridscope
