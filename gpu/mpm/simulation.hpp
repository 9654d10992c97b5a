// An MLS-MPM simulation on a sparse grid, on either back end.
#pragma once

#include <functional>
#include <optional>

#include "gpu/core/finding.hpp"
#include "gpu/core/progress.hpp"
#include "gpu/device/device.hpp"
#include "gpu/grid/grid_view.hpp"
#include "gpu/matter/particles.hpp"
#include "gpu/matter/scene.hpp"
#include "gpu/mpm/body.hpp"
#include "gpu/mpm/clock.hpp"
#include "gpu/mpm/statistics.hpp"
#include "gpu/mpm/storage.hpp"

namespace gridscope {

inline constexpr int64_t max_substeps_per_step = 100'000'000;

// Views and tables point into device memory, and hold until the next call that is not const.
class Simulation {
 public:
  Simulation(Device& device, Scene scene);
  // Restores a state: `read` fills each table. Refuses one that does not hold together.
  Simulation(Device& device, Scene scene, const SimulationHeader& header,
             const std::function<void(const SimulationTable&)>& read);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  const Scene& scene() const;
  // All but the dimension and the cell width may change at any time. Materials cannot be removed.
  void set_scene(Scene scene);
  // Refuses what would pass the memory limit, before the caller spends time on the positions.
  void check_room_for(double more_particles) const;
  // First finishes a substep that is under way.
  void add(const Body& body);

  // Each returns why it stopped early (cancelled, or at the memory limit), or nothing. A substep
  // that is under way counts as the first.
  using Stopped = std::optional<std::string>;
  static constexpr const char* stopped_by_user = "cancelled";
  Stopped step_kernels(int64_t count, Progress& progress);
  Stopped step_substeps(int64_t count, Progress& progress);
  // An adaptive dt lands on the time exactly; a fixed one takes the nearest number of substeps.
  Stopped step_seconds(double seconds, Progress& progress);

  const SimulationClock& clock() const;
  // Of the latest time that each stage ran as a kernel of its own; every step ends with those.
  const std::array<float, stage_count>& stage_milliseconds() const;
  const ParticleStatistics& statistics() const;
  std::vector<Finding> findings() const;
  int64_t device_bytes() const;
  int64_t memory_limit_bytes() const;

  GridPair grids() const;
  ParticleView particles() const;
  std::vector<SimulationTable> tables() const;
  SimulationHeader header() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace gridscope
