#include "gpu/mpm/dense_solver.hpp"

#include "gpu/mpm/cube_scene.hpp"
#include "gpu/mpm/dense_kernels.hpp"

namespace gridscope {
namespace {

DenseWorld world_of(const Buffer& particles, int64_t count, const Buffer& nodes, int nodes_a_side) {
  const Scene scene = cube_scene();
  auto* const vectors = particles.data<glm::vec3>();
  auto* const matrices = reinterpret_cast<glm::mat3*>(vectors + 2 * count);
  const int first_across = static_cast<int>(0.5 / scene.cell_width) - nodes_a_side / 2;
  return {.positions = vectors,
          .velocities = vectors + count,
          .deformations = matrices,
          .gradients = matrices + count,
          .nodes = nodes.data<NodeMotion>(),
          .first_node = {first_across, 0, first_across},
          .nodes_a_side = nodes_a_side,
          .law = law_of(scene.materials.front(), scene.dim, scene.cell_width),
          .particle_volume = static_cast<float>(cube_lattice(1).point_volume()),
          .cell_width = static_cast<float>(scene.cell_width),
          .dt = static_cast<float>(scene.dt),
          .gravity = static_cast<float>(scene.gravity.y),
          .floor_height = static_cast<float>(scene.colliders.front().position.y)};
}

}  // namespace

DenseSolver::DenseSolver(Device& device, int cells_a_side)
    : device_(device),
      nodes_a_side_(2 * cells_a_side + 24),
      count_(static_cast<int64_t>(cube_lattice(cells_a_side).point_count())),
      particles_(device.allocate(count_ * DenseWorld::particle_bytes)),
      nodes_(device.allocate(sizeof(NodeMotion) * nodes_a_side_ * nodes_a_side_ * nodes_a_side_)) {
  const Body body = cube_body(cells_a_side);
  const DenseWorld world = world_of(particles_, count_, nodes_, nodes_a_side_);
  device.upload(world.positions, {.width_bytes = count_ * int64_t{sizeof(glm::vec3)}},
                body.positions.data());
  for_each(device, count_, DenseStart{world, body.velocity});
}

void DenseSolver::step(int64_t substeps) {
  const DenseWorld world = world_of(particles_, count_, nodes_, nodes_a_side_);
  for (int64_t substep = 0; substep < substeps; ++substep) {
    device_.fill(world.nodes, 0, nodes_.size_bytes());
    for_each(device_, count_, DenseScatter{world});
    for_each(device_, nodes_.size_bytes() / int64_t{sizeof(NodeMotion)}, DenseUpdate{world});
    for_each(device_, count_, DenseGather{world});
  }
  device_.synchronize();
}

std::vector<glm::vec3> DenseSolver::positions() const {
  return device_.download_vector(particles_.data<glm::vec3>(), count_);
}

}  // namespace gridscope
