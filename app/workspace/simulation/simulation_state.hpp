// What the workspace knows of the simulation: every state that it has been in, as host data.
#pragma once

#include "app/trace/history.hpp"
#include "app/workspace/workspace.hpp"
#include "gpu/matter/scene.hpp"
#include "gpu/mpm/clock.hpp"
#include "gpu/mpm/statistics.hpp"

namespace gridscope {

inline constexpr const char* simulation_name = "grid";
// Each of its tables is the array of this name and the table's: "grid.next.hash".
inline constexpr const char* simulation_array_prefix = "grid.";

struct Moment;

// Copies of a state's tables. They are made when the state is about to leave the device, and
// dropped when newer ones need the budget. Only the worker's thread looks inside.
struct KeptTables {
  std::vector<std::shared_ptr<Contents>> tables;  // null for a table of no bytes
  // A state that was left by adding a few particles needs no copy: its tables are the start of that
  // later state's, but for its last group of particles, which may have been filled up.
  std::shared_ptr<const Moment> grown_into;
  std::vector<std::byte> last_group;

  bool complete() const;
};

// The simulation as one command, or one frame of it, left it.
struct Moment {
  EventId event = 0;  // frames that follow each other may share one
  EventId run = 0;    // the event of its `sim new`
  std::shared_ptr<const Scene> scene;
  SimulationHeader header;
  ParticleStatistics statistics;
  std::array<float, stage_count> stage_milliseconds{};
  int64_t device_bytes = 0;
  // Where particles have been in this run; min > max while there are none.
  glm::dvec3 visited_min{1};
  glm::dvec3 visited_max{0};
  std::vector<Finding> findings;
  std::shared_ptr<KeptTables> kept;  // shared by moments that differ only in their settings

  const SimulationClock& clock() const { return header.clock; }
};

struct SimulationState {
  SharedList<std::shared_ptr<const Moment>> moments;  // in the order of their events
};

inline bool has_simulation(const Workspace& workspace) {
  return !workspace.get<SimulationState>().moments.empty();
}

// The one at the cursor; null if there is no simulation, or none yet at that event.
std::shared_ptr<const Moment> find_moment(const Workspace& workspace);
// Refuses where that is null.
const Moment& moment_of(const Workspace& workspace);

// The moments that led to the one at the cursor, earliest first and one for each time. It leaves
// out what `sim back` took back.
std::vector<std::shared_ptr<const Moment>> course_of(const Workspace& workspace);

}  // namespace gridscope
