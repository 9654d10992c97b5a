#include "gpu/mpm/particle_passes.hpp"

#include "gpu/mpm/particle_kernels.hpp"

namespace gridscope {

void write_body(Device& device, const SolverState& state, const Body& body) {
  const int64_t count = std::ssize(body.positions);
  glm::dvec3 centre(0);
  for (const glm::vec3 position : body.positions) centre += position;
  // The scratch groups have room for both lists.
  auto* const positions = reinterpret_cast<glm::vec3*>(state.scratch.groups);
  glm::vec3* const velocities = body.velocities.empty() ? nullptr : positions + count;
  const Footprint list{.width_bytes = count * int64_t{sizeof(glm::vec3)}};
  device.upload(positions, list, body.positions.data());
  if (velocities != nullptr) device.upload(velocities, list, body.velocities.data());
  const glm::vec3 spin = body.spin;
  for_each(device, count,
           WriteParticle{.groups = state.particles.groups,
                         .first_place = static_cast<int32_t>(state.particles.count - count),
                         .positions = positions,
                         .velocities = velocities,
                         .velocity = body.velocity,
                         .spin = {{0, spin.z, -spin.y}, {-spin.z, 0, spin.x}, {spin.y, -spin.x, 0}},
                         .centre = centre / static_cast<double>(count),
                         .volume = static_cast<float>(body.particle_volume),
                         .material = static_cast<uint32_t>(body.material)});
}

ParticleStatistics sum_particles(Device& device, const SolverState& state,
                                 const ParticleStatistics& earlier) {
  const auto skipped = static_cast<int32_t>(earlier.particles % particle_group_size);
  ParticleView rest = state.particles;
  rest.groups += earlier.particles / particle_group_size;
  rest.count -= static_cast<int32_t>(earlier.particles) - skipped;
  const int64_t particles = rest.count;
  if (particles == 0) return {};
  int64_t count = divide_up(particles, terms_per_sum * particle_group_size) * particle_group_size;
  // The scratch groups have room for the sums, unless there is only one.
  static_assert(particle_group_size * sizeof(PartialSums) <= 2 * sizeof(ParticleGroup));
  const Buffer own =
      device.allocate(particles <= particle_group_size ? count * sizeof(PartialSums) : 0);
  PartialSums* const sums = own.size_bytes() > 0
                                ? own.data<PartialSums>()
                                : reinterpret_cast<PartialSums*>(state.scratch.groups);
  for_each(device, count, SumParticles{rest, state.scene, sums, skipped}, 64);
  while (count > 1) {
    const int64_t kept = divide_up(count, terms_per_sum);
    for_each(device, kept, FoldSums{sums, count, kept});
    count = kept;
  }
  PartialSums total = device.download_vector(sums, 1).front();
  if (earlier.particles != 0) {
    ParticleStatistics weighted = earlier;
    weighted.center_of_mass *= earlier.mass;
    total.add(weighted);
  }
  if (total.failed == total.particles)
    return {.particles = total.particles, .failed = total.failed, .broken = total.broken};
  total.center_of_mass /= total.mass;
  return static_cast<const ParticleStatistics&>(total);
}

bool holds_together(Device& device, const SolverState& state) {
  using Counts = CountFaults::Counts;
  const Buffer buffer = device.upload_vector(std::vector<Counts>(1));
  for_each(device, std::max(state.particles.lane_count(), state.grids.next.table.capacity),
           CountFaults{state, buffer.data<Counts>()});
  const Counts counts = device.download_vector(buffer.data<Counts>(), 1).front();
  return counts.faults == 0 &&
         std::cmp_equal(counts.used_slots[0], state.grids.previous.block_count) &&
         std::cmp_equal(counts.used_slots[1], state.grids.next.block_count);
}

}  // namespace gridscope
