// The stages of a substep, and where in time a simulation stands.
#pragma once

#include <array>
#include <cstdint>

namespace gridscope {

enum class Stage : int32_t {
  activate_blocks,
  reset_grid,
  copy_grid_projection_data,
  choose_dt,
  particles_to_grid,
  update_grid,
  grid_to_particles,
};
constexpr auto names_of(Stage) {
  return std::array{"activate_blocks",   "reset_grid",  "copy_grid_projection_data", "choose_dt",
                    "particles_to_grid", "update_grid", "grid_to_particles"};
}
inline constexpr int stage_count = names_of(Stage{}).size();

// How a simulation has fared so far. It lives on the device, where kernels advance it.
struct SimulationClock {
  double time = 0;  // s
  int64_t substeps = 0;
  Stage next_stage = Stage::activate_blocks;  // the first one between substeps
  float dt = 0;                               // of the latest substep, s
  float stable_dt = 0;                        // the bound that speeds and stiffness set for it
  int64_t rebuilds = 0;
  uint64_t collider_queries = 0;       // nodes tested against the colliders in the latest substep
  int64_t first_unstable_substep = 0;  // where a fixed dt first passed its bound, from 1; or 0
  float first_unstable_bound = 0;      // that bound, s

  int64_t kernels() const { return substeps * stage_count + static_cast<int>(next_stage); }
};

}  // namespace gridscope
