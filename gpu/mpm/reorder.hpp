// The last pass of a rebuild, which both back ends share: each particle moves to its new place.
#pragma once

#include <cstring>

#include "gpu/mpm/solver_state.hpp"
#include "gpu/mpm/tile.hpp"

namespace gridscope {

// Copies every attribute to another place in another set of groups.
GS_HD inline void move_particle(const ParticleGroup* from, int32_t from_place, ParticleGroup* to,
                                int32_t to_place) {
  constexpr int words = particle_bytes / sizeof(uint32_t);
  const auto* source = reinterpret_cast<const char*>(from + (from_place >> 5)) +
                       ParticleView::lane(from_place) * sizeof(uint32_t);
  auto* target = reinterpret_cast<char*>(to + (to_place >> 5)) +
                 ParticleView::lane(to_place) * sizeof(uint32_t);
  constexpr int row_bytes = sizeof(ParticleGroup::Lanes<uint32_t>);
  uint32_t values[words];
  for (int row = 0; row < words; ++row) {
    memcpy(&values[row], __builtin_assume_aligned(source + row * row_bytes, 4), sizeof(uint32_t));
  }
  for (int row = 0; row < words; ++row) {
    memcpy(__builtin_assume_aligned(target + row * row_bytes, 4), &values[row], sizeof(uint32_t));
  }
}

// Tags, ranks and cell starts are those of the new grid. Failed particles go to the end.
// The unused lanes of the last group keep their places, so that they stay zero.
GS_HD inline void move_to_rebuilt_place(const SolverState& state, int32_t place) {
  const ParticleView& particles = state.particles;
  int32_t target = place;
  if (place < particles.count && particles.failed(place)) {
    target = particles.count - 1 - state.scratch.ranks[place];
  } else if (place < particles.count) {
    const int cell =
        address_of(particles.position(place), state.scene.cells_per_metre, state.dim()).cell;
    target = state.scratch
                 .cell_starts[state.grids.previous.physical_id(particles.header(place)) + cell] +
             state.scratch.ranks[place];
  }
  move_particle(particles.groups, place, state.scratch.groups, target);
}

}  // namespace gridscope
