// The kernels of particle_passes.hpp, which both back ends run through for_each.
#pragma once

#include <glm/common.hpp>

#include "gpu/device/for_each.hpp"
#include "gpu/mpm/physics/stress.hpp"
#include "gpu/mpm/solver_state.hpp"
#include "gpu/mpm/statistics.hpp"
#include "gpu/mpm/tile.hpp"

namespace gridscope {

struct WriteParticle {
  ParticleGroup* groups;
  int32_t first_place;
  const glm::vec3* positions;
  const glm::vec3* velocities;  // or null
  glm::vec3 velocity;
  glm::mat3 spin;  // the gradient of a rigid rotation about `centre`
  glm::vec3 centre;
  float volume;
  uint32_t material;

  GS_HD void operator()(int64_t index) const {
    const auto place = static_cast<int32_t>(first_place + index);
    const glm::vec3 own = velocities != nullptr ? velocities[index] : glm::vec3(0);
    const Particle<3> particle{.position = positions[index],
                               .deformation = glm::mat3(1),
                               .velocity = velocity + own + spin * (positions[index] - centre),
                               .velocity_gradient = spin};
    const ParticleLane<3> lane(groups, place);
    lane.store_placement(particle);
    lane.store_motion(particle);
    ParticleGroup& group = groups[place >> 5];
    group.volume[ParticleView::lane(place)] = volume;
    group.tag[ParticleView::lane(place)] = {.material = material, .header = homeless};
    group.plastic[ParticleView::lane(place)] = 0;
    group.id[ParticleView::lane(place)] = place;
  }
};

// While it is partial, center_of_mass is the sum of mass × position.
struct PartialSums : ParticleStatistics {
  GS_HD PartialSums() {
    min = glm::dvec3(INFINITY);
    max = glm::dvec3(-INFINITY);
  }

  GS_HD void add(const ParticleStatistics& other) {
    particles += other.particles;
    failed += other.failed;
    broken += other.broken;
    mass += other.mass;
    center_of_mass += other.center_of_mass;
    momentum += other.momentum;
    angular_momentum += other.angular_momentum;
    kinetic_energy += other.kinetic_energy;
    potential_energy += other.potential_energy;
    elastic_energy += other.elastic_energy;
    max_speed = other.max_speed > max_speed ? other.max_speed : max_speed;
    max_wave_speed = other.max_wave_speed > max_wave_speed ? other.max_wave_speed : max_wave_speed;
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }
};

inline constexpr int terms_per_sum = 16;

// A sum takes one lane of consecutive groups, so that a warp reads whole rows.
struct SumParticles {
  ParticleView particles;
  SceneView scene;
  PartialSums* sums;
  int32_t skipped = 0;  // places at the start

  GS_HD void operator()(int64_t index) const {
    PartialSums total;
    const int64_t first = (index >> 5) * terms_per_sum * particle_group_size + (index & 31);
    for (int term = 0; term < terms_per_sum; ++term) {
      const int64_t place = first + term * particle_group_size;
      if (place >= skipped && place < particles.count)
        total.add(terms_of(static_cast<int32_t>(place)));
    }
    sums[index] = total;
  }

  // In 2D the third stretch is 1, which adds no energy.
  GS_HD PartialSums terms_of(int32_t place) const {
    const Particle<3> particle = ParticleLane<3>(particles.groups, place).load();
    PartialSums terms;
    terms.particles = 1;
    terms.failed = particle.tag.failed;
    terms.broken = particle.tag.broken;
    if (particle.tag.failed) return terms;
    const MaterialLaw& law = scene.laws[particle.tag.material];
    const glm::dvec3 position = particle.position;
    const glm::dvec3 velocity = particle.velocity;
    const glm::mat3& gradient = particle.velocity_gradient;
    const glm::dvec3 curl(gradient[1][2] - gradient[2][1], gradient[2][0] - gradient[0][2],
                          gradient[0][1] - gradient[1][0]);
    const double inertia = 0.25 * scene.cell_width * scene.cell_width;  // of the spline, per mass
    terms.mass = static_cast<double>(particle.volume) * law.density;
    terms.center_of_mass = terms.mass * position;
    terms.momentum = terms.mass * velocity;
    terms.angular_momentum = terms.mass * (glm::cross(position, velocity) + inertia * curl);
    terms.kinetic_energy = 0.5 * glm::dot(terms.momentum, velocity);
    terms.potential_energy = -glm::dot(glm::dvec3(scene.gravity), terms.center_of_mass);
    terms.elastic_energy = particle.volume * elastic_energy_density(law, particle);
    terms.max_speed = glm::length(velocity);
    terms.max_wave_speed = wave_speed(law, particle);
    terms.min = terms.max = position;
    return terms;
  }
};

// Folds `count` sums into their first `kept`.
struct FoldSums {
  PartialSums* sums;
  int64_t count;
  int64_t kept;

  GS_HD void operator()(int64_t index) const {
    PartialSums total;
    for (int64_t term = index; term < count; term += kept) total.add(sums[term]);
    sums[index] = total;
  }
};

// Index i checks particle i, home i and hash slot i of both grids, where there are such.
struct CountFaults {
  struct Counts {
    uint64_t faults;
    uint64_t used_slots[2];
  };
  SolverState state;
  Counts* counts;

  GS_HD void operator()(int64_t index) const {
    const auto i = static_cast<int32_t>(index);
    const GridPair& grids = state.grids;
    bool sound = i >= state.particles.lane_count() || particle_is_sound(i);
    sound &= i >= grids.next.block_capacity || home_is_sound(state.particles.homes[i]);
    if (i < grids.next.table.capacity) {
      sound &= slot_is_sound(grids.previous, i, counts->used_slots[0]);
      sound &= slot_is_sound(grids.next, i, counts->used_slots[1]);
    }
    if (!sound) atomic_add(counts->faults, 1);
  }

  GS_HD bool particle_is_sound(int32_t place) const {
    const ParticleView& particles = state.particles;
    if (particles.material(place) >= state.scene.law_count) return false;
    if (place >= particles.count) return true;
    if (particles.id(place) >= static_cast<uint32_t>(particles.count)) return false;
    if (particles.failed(place)) return true;
    const glm::vec3 cells = glm::abs(particles.position(place)) * state.scene.cells_per_metre;
    constexpr float reach = world_reach_cells + 2;
    if (!(cells.x < reach && cells.y < reach && cells.z < reach)) return false;
    const int32_t header = particles.header(place);
    if (header == no_header)
      return state.needs_rebuild && state.clock.next_stage == Stage::activate_blocks;
    return header < state.grids.next.block_count && particles.homes[header].particle_count > 0;
  }

  GS_HD bool home_is_sound(const HomeBlock& home) const {
    bool sound = home.first_particle >= 0 && home.particle_count >= 0 &&
                 int64_t{home.first_particle} + home.particle_count <= state.particles.count;
    for (int i = 0; i < blocks_per_tile(state.dim()); ++i) {
      sound &= home.tile_headers[i] >= 0 && home.tile_headers[i] < state.grids.next.block_capacity;
    }
    return sound;
  }

  GS_HD static bool slot_is_sound(const GridView& grid, int32_t index, uint64_t& used) {
    const HashSlot slot = grid.table.slots[index];
    if (slot.key == no_block) return slot.header == no_header;
    atomic_add(used, 1);
    return slot.header >= 0 && slot.header < grid.block_count && grid.keys[slot.header] == slot.key;
  }
};

}  // namespace gridscope
