// The end of a rebuild, which both back ends share: each particle moves to its new place.
#pragma once

#include <cstring>

#include "gpu/mpm/solver_state.hpp"
#include "gpu/mpm/tile.hpp"

namespace gridscope {

// Tags, ranks and cell starts are those of the new grid. Failed particles go to the end.
// The unused lanes of the last group keep their places, so that they stay zero.
GS_HD inline int32_t rebuilt_place(const SolverState& state, int32_t place) {
  const ParticleView& particles = state.particles;
  if (place >= particles.count) return place;
  const int32_t rank = state.scratch.ranks[place];
  if (particles.failed(place)) return particles.count - 1 - rank;
  const int cell =
      address_of(particles.position(place), state.scene.cells_per_metre, state.dim()).cell;
  const int64_t first_cell = state.grids.previous.physical_id(particles.header(place));
  return state.scratch.cell_starts[first_cell + cell] + rank;
}

// Scattered writes cost far more than scattered reads. So a particle leaves only its old place at
// its new one, where its id will be, and is fetched from there.
GS_HD inline void announce_move(const SolverState& state, int32_t place) {
  const int32_t target = rebuilt_place(state, place);
  state.scratch.groups[target >> 5].id[ParticleView::lane(target)] = place;
}

GS_HD inline void fetch_announced(const ParticleGroup* from, ParticleGroup* to, int32_t place) {
  constexpr int words = particle_bytes / sizeof(uint32_t);
  constexpr int row_bytes = sizeof(ParticleGroup::Lanes<uint32_t>);
  const auto old_place = static_cast<int32_t>(to[place >> 5].id[ParticleView::lane(place)]);
  const auto* source = reinterpret_cast<const char*>(from + (old_place >> 5)) +
                       ParticleView::lane(old_place) * sizeof(uint32_t);
  auto* target =
      reinterpret_cast<char*>(to + (place >> 5)) + ParticleView::lane(place) * sizeof(uint32_t);
  uint32_t values[words];
  for (int row = 0; row < words; ++row) {
    memcpy(&values[row], __builtin_assume_aligned(source + row * row_bytes, 4), sizeof(uint32_t));
  }
  for (int row = 0; row < words; ++row) {
    memcpy(__builtin_assume_aligned(target + row * row_bytes, 4), &values[row], sizeof(uint32_t));
  }
}

}  // namespace gridscope
