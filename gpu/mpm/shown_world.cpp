#include "gpu/mpm/shown_world.hpp"

namespace gridscope {

World world_of(const Simulation& simulation, Bounds visited, const std::string& prefix) {
  const ParticleStatistics& statistics = simulation.statistics();
  const Scene& scene = simulation.scene();
  if (statistics.particles > statistics.failed) visited.add(Bounds{statistics.min, statistics.max});
  World world{.grid = source_of(simulation.grids().next, prefix + "next."),
              .other = source_of(simulation.grids().previous, prefix + "previous."),
              .particles = simulation.particles(),
              .scene = scene,
              .time = simulation.clock().time,
              .max_speed = statistics.max_speed,
              .focus = statistics.center_of_mass};
  set_stage(world, visited);
  return world;
}

}  // namespace gridscope
