// Scenes and read-backs that the solver's tests share.
#pragma once

#include <map>

#include "gpu/mpm/simulation.hpp"
#include "tests/support/each_device.hpp"

namespace gridscope {

Body box_of(const Scene& scene, glm::dvec3 min, glm::dvec3 max, glm::dvec3 velocity = {},
            int material = 0);
Collider plane(glm::dvec3 point, glm::dvec3 normal, Boundary boundary, double friction = 0);

// Each fails the test if the simulation stops early.
void step(Simulation& simulation, int64_t substeps);
void step_kernels(Simulation& simulation, int64_t kernels);
void step_seconds(Simulation& simulation, double seconds);

// A simulation's particles on the host.
class HostParticles {
 public:
  HostParticles(Device& device, const Simulation& simulation);
  const ParticleView& view() const { return view_; }
  int32_t place_of(int32_t id) const { return places_.at(id); }

 private:
  std::vector<ParticleGroup> groups_;
  std::vector<int32_t> places_;
  ParticleView view_;
};

struct HostBlock {
  std::vector<NodeMotion> motion;
  std::vector<NodeProjection> projection;
};
using HostGrid = std::map<BlockKey, HostBlock>;
HostGrid download_grid(Device& device, const GridView& grid);
double mass_of(const HostGrid& grid);

// The bytes of every table, by name.
using Tables = std::map<std::string, std::vector<std::byte>>;
Tables download_tables(Device& device, const Simulation& simulation);
std::unique_ptr<Simulation> restore(Device& device, const Simulation& from, const Tables& tables);

// The largest difference in position and in velocity, each over its largest value in `a`.
double relative_difference(const HostParticles& a, const HostParticles& b);

// A small scene of every material, thrown at a floor and a ball across the origin.
std::unique_ptr<Simulation> make_mixed_scene(Device& device, int dim);

}  // namespace gridscope
