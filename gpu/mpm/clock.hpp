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
  double dt = 0;                              // of the latest substep, s
  float stable_dt = 0;                        // the bound that speeds and stiffness set for it
  int64_t rebuilds = 0;
  uint64_t collider_queries = 0;       // nodes tested against the colliders in the latest substep
  int64_t first_unstable_substep = 0;  // where a fixed dt first passed its bound, from 1; or 0
  float first_unstable_bound = 0;      // that bound, s

  int64_t kernels() const { return substeps * stage_count + static_cast<int>(next_stage); }
};

// Extremes that a substep measures. They bound the next dt and decide on a rebuild.
struct SubstepBounds {
  float node_speed = 0;         // m/s; no particle is faster
  float wave_speed = 0;         // m/s
  float clearance_cells = 1e9;  // the least that any particle can move without leaving its tile
};

// With the scene and the bytes of its tables, a simulation's whole state.
struct SimulationHeader {
  SimulationClock clock;
  int32_t particle_count = 0;
  int32_t block_capacity = 0;
  int32_t previous_block_count = 0;
  int32_t next_block_count = 0;
  bool previous_holds_velocity = false;
  bool next_holds_velocity = false;
  SubstepBounds bounds;
  SubstepBounds measured;
  bool needs_rebuild = false;
  bool projections_stale = false;
};

}  // namespace gridscope
