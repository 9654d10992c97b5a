#include "app/workspace/simulation/simulated_grid.hpp"

#include "app/workspace/grids/grid_state.hpp"
#include "app/workspace/simulation/live_simulation.hpp"
#include "gpu/mpm/shown_world.hpp"

namespace gridscope {
namespace {

bool colliders_changed(const Moment& moment) {
  const auto moves = [](const Collider& collider) { return collider.velocity != glm::dvec3(0); };
  return moment.header.projections_stale || std::ranges::any_of(moment.scene->colliders, moves);
}

std::string story_of_last_kernel(const Moment& moment) {
  switch (moment.clock().next_stage) {
    case Stage::reset_grid:
      return "The grids have swapped. Next still holds what its slots held two substeps ago.";
    case Stage::copy_grid_projection_data:
      return moment.scene->skip_reset_grid
                 ? "reset_grid was skipped, so next keeps the values of its slots' last owners."
                 : "reset_grid has cleared every node of next.";
    case Stage::choose_dt:
      if (!moment.scene->skip_copy_grid_projection_data && colliders_changed(moment)) {
        return "A collider has changed, so copy_grid_projection_data has carried only the mass.";
      }
      return moment.scene->skip_copy_grid_projection_data
                 ? "copy_grid_projection_data was skipped, so the colliders are asked again."
                 : "copy_grid_projection_data has carried mass, status, normal and direction "
                   "across for kept blocks.";
    case Stage::particles_to_grid:
      return "dt is chosen. Next has its collider data, and no mass yet.";
    case Stage::update_grid:
      return "particles_to_grid has put mass and momentum on next.";
    case Stage::grid_to_particles:
      return "update_grid has made velocities, and applied gravity and the boundaries.";
    default:
      return "Between substeps. Step one kernel at a time to watch next being built.";
  }
}

std::vector<std::string> simulated_names(const Workspace& workspace) {
  if (!has_simulation(workspace)) return {};
  return {solver_grid};
}

World simulated_world(Engine& engine, const std::string& /*name*/) {
  const Moment& moment = moment_of(engine.workspace);
  const Bounds visited{moment.visited_min, moment.visited_max};
  return world_of(simulation_of(engine), visited.empty() ? Bounds{} : visited,
                  simulation_array_prefix);
}

std::string simulated_grid_of(const Workspace& workspace, const Array& array) {
  const bool is_table =
      array.name.starts_with(next_grid_prefix) || array.name.starts_with(previous_grid_prefix);
  return is_table && workspace.allocation_of(array).owner == simulation_name ? solver_grid : "";
}

GridProgress simulated_progress(const Workspace& workspace) {
  const Moment& moment = moment_of(workspace);
  return {moment.clock().time, story_of_last_kernel(moment)};
}

}  // namespace

GridKind simulated_grid_kind() {
  return {simulated_names, simulated_world, simulated_grid_of, simulated_progress};
}

}  // namespace gridscope
