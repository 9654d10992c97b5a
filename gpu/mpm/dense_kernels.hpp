// The kernels of the dense solver, which both back ends run through for_each.
#pragma once

#include <glm/common.hpp>

#include "gpu/device/for_each.hpp"
#include "gpu/grid/node.hpp"
#include "gpu/matter/stencil.hpp"
#include "gpu/mpm/physics/stress.hpp"

namespace gridscope {

struct DenseWorld {
  static constexpr int64_t particle_bytes = 2 * sizeof(glm::vec3) + 2 * sizeof(glm::mat3);
  glm::vec3* positions;
  glm::vec3* velocities;
  glm::mat3* deformations;
  glm::mat3* gradients;
  NodeMotion* nodes;
  glm::ivec3 first_node;
  int nodes_a_side;
  MaterialLaw law;
  float particle_volume;
  float cell_width;
  float dt;
  float gravity;  // along y
  float floor_height;

  // Calls visit(node, weight, the node minus the particle) over a particle's stencil.
  template <class Visit>
  GS_HD void for_each_node(glm::vec3 position, Visit visit) const {
    const Stencil stencil(position, 1 / cell_width);
    const glm::ivec3 first =
        glm::clamp(stencil.node(glm::ivec3(0)) - first_node, 0, nodes_a_side - 3);
    GS_UNROLL
    for (int i = 0; i < 27; ++i) {
      const glm::ivec3 step(i % 3, i / 3 % 3, i / 9);
      const glm::ivec3 at = first + step;
      visit(nodes[at.x + nodes_a_side * (at.y + nodes_a_side * at.z)], stencil.weight(step, 3),
            (glm::vec3(step - 1) - stencil.offset) * cell_width);
    }
  }
  GS_HD float inverse_inertia() const { return 4 / (cell_width * cell_width); }
};

struct DenseStart : DenseWorld {
  glm::vec3 velocity;

  GS_HD void operator()(int64_t i) const {
    velocities[i] = velocity;
    deformations[i] = glm::mat3(1);
    gradients[i] = glm::mat3(0);
  }
};

struct DenseScatter : DenseWorld {
  GS_HD static void add(float& target, float value) {
#ifdef __CUDA_ARCH__
    atomicAdd(&target, value);
#else
    std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
  }

  GS_HD void operator()(int64_t i) const {
    const float mass = particle_volume * law.density;
    const glm::vec3 momentum = mass * velocities[i];
    const glm::mat3 affine = mass * gradients[i] - dt * particle_volume * inverse_inertia() *
                                                       corotated_stress<3>(law, deformations[i]);
    for_each_node(positions[i], [&](NodeMotion& node, float weight, glm::vec3 away) {
      const glm::vec3 share = weight * (momentum + affine * away);
      add(node.momentum.x, share.x);
      add(node.momentum.y, share.y);
      add(node.momentum.z, share.z);
      add(node.mass, weight * mass);
    });
  }
};

struct DenseUpdate : DenseWorld {
  GS_HD void operator()(int64_t i) const {
    NodeMotion node = nodes[i];
    if (node.mass == 0) return;
    node.momentum /= node.mass;
    const int y = first_node.y + static_cast<int>(i) / nodes_a_side % nodes_a_side;
    const bool is_in_floor = static_cast<float>(y) * cell_width <= floor_height;
    node.momentum.y = is_in_floor ? 0 : node.momentum.y + gravity * dt;
    nodes[i] = node;
  }
};

struct DenseGather : DenseWorld {
  GS_HD void operator()(int64_t i) const {
    glm::vec3 velocity(0);
    glm::mat3 gradient(0);
    for_each_node(positions[i], [&](NodeMotion node, float weight, glm::vec3 away) {
      velocity += weight * node.momentum;
      gradient += glm::outerProduct(weight * node.momentum, away);
    });
    gradient *= inverse_inertia();
    velocities[i] = velocity;
    gradients[i] = gradient;
    positions[i] += dt * velocity;
    deformations[i] += dt * gradient * deformations[i];
  }
};

}  // namespace gridscope
