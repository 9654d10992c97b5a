#include "tests/gpu/mpm/scenes.hpp"

#include <glm/geometric.hpp>

namespace gridscope {

Body box_of(const Scene& scene, glm::dvec3 min, glm::dvec3 max, glm::dvec3 velocity, int material) {
  if (scene.dim == 2) min.z = max.z = velocity.z = 0;
  const Lattice lattice{.dim = scene.dim, .min = min, .max = max, .spacing = scene.cell_width / 2};
  return {.material = material,
          .particle_volume = lattice.point_volume(),
          .positions = lattice.points(),
          .velocity = velocity};
}

Collider plane(glm::dvec3 point, glm::dvec3 normal, Boundary boundary, double friction) {
  return {.boundary = boundary, .friction = friction, .position = point, .normal = normal};
}

void step(Simulation& simulation, int64_t substeps) {
  Progress progress;
  EXPECT_EQ(simulation.step_substeps(substeps, progress).value_or(""), "");
}

void step_kernels(Simulation& simulation, int64_t kernels) {
  Progress progress;
  EXPECT_EQ(simulation.step_kernels(kernels, progress).value_or(""), "");
}

void step_seconds(Simulation& simulation, double seconds) {
  Progress progress;
  EXPECT_EQ(simulation.step_seconds(seconds, progress).value_or(""), "");
}

HostParticles::HostParticles(Device& device, const Simulation& simulation)
    : view_(simulation.particles()) {
  groups_ = device.download_vector(view_.groups, divide_up(view_.count, particle_group_size));
  view_.groups = groups_.data();
  places_.assign(view_.count, -1);
  for (int32_t place = 0; place < view_.count; ++place) places_.at(view_.id(place)) = place;
  EXPECT_EQ(std::ranges::count(places_, -1), 0) << "particles were lost";
}

HostGrid download_grid(Device& device, const GridView& grid) {
  const auto keys = device.download_vector(grid.keys, grid.block_count);
  const auto motion = device.download_vector(grid.motion, grid.node_count());
  const auto projection = device.download_vector(grid.projection, grid.node_count());
  HostGrid blocks;
  for (int32_t header = 0; header < grid.block_count; ++header) {
    const int64_t begin = grid.physical_id(header);
    const int64_t end = grid.physical_id(header + 1);
    blocks[keys[header]] = {{motion.begin() + begin, motion.begin() + end},
                            {projection.begin() + begin, projection.begin() + end}};
  }
  EXPECT_EQ(blocks.size(), keys.size()) << "a block is active twice";
  return blocks;
}

double mass_of(const HostGrid& grid) {
  double mass = 0;
  for (const auto& [key, block] : grid) {
    for (const NodeMotion& node : block.motion) mass += node.mass;
  }
  return mass;
}

Tables download_tables(Device& device, const Simulation& simulation) {
  Tables tables;
  for (const SimulationTable& table : simulation.tables()) {
    tables[table.name] = device.download_vector(table.data, table.size_bytes);
  }
  return tables;
}

std::unique_ptr<Simulation> restore(Device& device, const Simulation& from, const Tables& tables) {
  return std::make_unique<Simulation>(
      device, from.scene(), from.header(), [&](const SimulationTable& table) {
        device.upload(table.data, {.width_bytes = table.size_bytes}, tables.at(table.name).data());
      });
}

double relative_difference(const HostParticles& a, const HostParticles& b) {
  double worst = 0;
  for (const auto field : {&ParticleView::position, &ParticleView::velocity}) {
    float largest = 0;
    float difference = 0;
    for (int32_t id = 0; id < a.view().count; ++id) {
      const glm::vec3 value = (a.view().*field)(a.place_of(id));
      largest = std::max(largest, glm::length(value));
      difference = std::max(difference, glm::length(value - (b.view().*field)(b.place_of(id))));
    }
    worst = std::max<double>(worst, difference / largest);
  }
  return worst;
}

std::unique_ptr<Simulation> make_mixed_scene(Device& device, int dim) {
  Scene scene{.dim = dim, .cell_width = 0.02, .dt = 5e-4};
  for (int model = 0; model < std::ssize(names_of(MaterialModel{})); ++model) {
    scene.materials.push_back({.model = static_cast<MaterialModel>(model),
                               .young = 1e4,
                               .bulk = 1e4,
                               .yield_pressure = 300,
                               .tensile_strength = 200});
  }
  scene.colliders = {plane({0, -0.07, 0}, {0, 1, 0}, Boundary::friction, 0.3),
                     {.shape = ColliderShape::sphere,
                      .boundary = Boundary::slip,
                      .position = {0.1, -0.08, 0},
                      .radius = 0.05}};
  auto simulation = std::make_unique<Simulation>(device, scene);
  for (int material = 0; material < std::ssize(scene.materials); ++material) {
    const glm::dvec3 corner(-0.2 + 0.05 * material, -0.04, -0.02);
    simulation->add(
        box_of(scene, corner, corner + glm::dvec3(0.04, 0.08, 0.04), {1.5, -1, 0.3}, material));
  }
  return simulation;
}

}  // namespace gridscope
