// Particles to grid and back, a home at a time, through a dense copy of the home's tile.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "gpu/core/hot.hpp"
#include "gpu/device/parallel.hpp"
#include "gpu/mpm/cpu/stages.hpp"
#include "gpu/mpm/physics/transfer.hpp"

namespace gridscope::on_cpu {
namespace {

// A NodeMotion as one SIMD value.
using Quad = float __attribute__((vector_size(16), may_alias));

constexpr int tile_nodes(int dim) { return nodes_per_block(dim) * blocks_per_tile(dim); }
int tile_index(glm::ivec3 node) { return node.x + tile_side * (node.y + tile_side * node.z); }

template <int Dim>
Quad quad_of(Vec<Dim> vector, float last) {
  const glm::vec3 wide = widen(vector);
  return Quad{wide.x, wide.y, wide.z, last};
}

Quad* block_nodes(const GridView& grid, int32_t header) {
  return reinterpret_cast<Quad*>(grid.motion + grid.physical_id(header));
}

Quad* scattered_tile(const SolverState& state, int32_t header) {
  return reinterpret_cast<Quad*>(state.scratch.tiles) + int64_t{header} * tile_nodes(state.dim());
}

// Calls visit(index in the block, index in the tile) for each row of one of a tile's blocks.
void for_each_row(int dim, int block, const auto& visit) {
  const glm::ivec3 corner = tile_block(glm::ivec3(0), block);
  for (int node = 0; node < nodes_per_block(dim); node += block_side) {
    visit(node, tile_index(node_of_block(corner, node)));
  }
}

template <int Dim>
void scatter(const Deposit<Dim>& deposit, const TileStencil<Dim>& stencil, Quad* tile) {
  Quad steps[3] = {};
  float weights[3][3] = {{}, {}, {0, 1, 0}};
  GS_UNROLL
  for (int axis = 0; axis < Dim; ++axis) {
    steps[axis] = quad_of(deposit.slope[axis], 0) * deposit.mass;
    for (int i = 0; i < 3; ++i) weights[axis][i] = spline_weight(i, stencil.offset[axis]);
  }
  const Quad middle = quad_of(deposit.velocity, 1) * deposit.mass;
  const auto stepped = [&](Quad from, int axis, int i) {
    return i == 0 ? from - steps[axis] : i == 1 ? from : from + steps[axis];
  };
  Quad* const first = tile + tile_index(stencil.first);
  GS_UNROLL
  for (int k = 0; k < (Dim == 2 ? 1 : 3); ++k) {
    const Quad plane = Dim == 2 ? middle : stepped(middle, 2, k);
    GS_UNROLL
    for (int j = 0; j < 3; ++j) {
      const Quad row = stepped(plane, 1, j);
      const float row_weight = weights[1][j] * weights[2][Dim == 2 ? 1 : k];
      GS_UNROLL
      for (int i = 0; i < 3; ++i) {
        first[tile_index({i, j, k})] += stepped(row, 0, i) * row_weight * weights[0][i];
      }
    }
  }
}

template <int Dim>
void scatter_home(const SolverState& state, int32_t header, SubstepBounds& bounds) {
  const HomeBlock& home = state.particles.homes[header];
  const CellSize cell{state.grids.next.cell_width, state.scene.cells_per_metre};
  const glm::ivec3 corner = tile_corner(state.grids.next.keys[header]);
  const auto dt = static_cast<float>(state.clock.dt);
  Quad* const tile = scattered_tile(state, header);
  std::memset(tile, 0, tile_nodes(Dim) * sizeof(Quad));
  for (int32_t i = 0; i < home.particle_count; ++i) {
    const ParticleLane<Dim> lane(state.particles.groups, home.first_particle + i);
    Particle<Dim> particle = lane.load();
    if (particle.tag.failed) continue;
    const MaterialLaw& law = state.scene.laws[particle.tag.material];
    const TileStencil<Dim> stencil(particle.position, cell.per_metre, corner);
    const Deposit<Dim> deposit(law, particle, kirchhoff_stress(law, particle, false),
                               stencil.offset, dt, cell);
    if (!deposit.is_finite()) {
      lane.set_aside();
      continue;
    }
    scatter(deposit, stencil, tile);
    bounds.wave_speed = greater(bounds.wave_speed, wave_speed(law, particle));
    bounds.clearance_cells = lesser(bounds.clearance_cells, stencil.clearance_cells);
  }
}

// A block lies in the tiles of up to 8 homes, and adds their parts in a fixed order.
void collect_tiles(const SolverState& state, int32_t header) {
  const GridView& grid = state.grids.next;
  const glm::ivec3 block = block_of_key(grid.keys[header]);
  Quad* const nodes = block_nodes(grid, header);
  for (int index = 0; index < blocks_per_tile(grid.dim); ++index) {
    const int32_t home = grid.find_block(block - tile_block(glm::ivec3(0), index));
    if (home == no_header || state.particles.homes[home].particle_count == 0) continue;
    const Quad* const tile = scattered_tile(state, home);
    for_each_row(grid.dim, index, [&](int in_block, int in_tile) {
      for (int i = 0; i < block_side; ++i) nodes[in_block + i] += tile[in_tile + i];
    });
  }
}

template <int Dim>
void gather_home(const SolverState& state, int32_t header) {
  const HomeBlock& home = state.particles.homes[header];
  const GridView& grid = state.grids.next;
  Quad tile[tile_nodes(Dim)];
  for (int index = 0; index < blocks_per_tile(Dim); ++index) {
    const Quad* const nodes = block_nodes(grid, home.tile_headers[index]);
    for_each_row(Dim, index, [&](int in_block, int in_tile) {
      std::memcpy(tile + in_tile, nodes + in_block, block_side * sizeof(Quad));
    });
  }
  const CellSize cell{grid.cell_width, state.scene.cells_per_metre};
  const glm::ivec3 corner = tile_corner(grid.keys[header]);
  const auto dt = static_cast<float>(state.clock.dt);
  for (int32_t i = 0; i < home.particle_count; ++i) {
    const ParticleLane<Dim> lane(state.particles.groups, home.first_particle + i);
    Particle<Dim> particle = lane.load_without_motion();
    if (particle.tag.failed) continue;
    const TileStencil<Dim> stencil(particle.position, cell.per_metre, corner);
    const Quad* const first = tile + tile_index(stencil.first);
    gather(particle, stencil.offset, cell,
           [&](int x, int y, int z) { return first[tile_index({x, y, z})]; });
    if (!advect(particle, dt, cell)) {
      lane.set_aside();
      continue;
    }
    const MaterialLaw& law = state.scene.laws[particle.tag.material];
    if (law.can_yield() || particle.tag.broken) {
      kirchhoff_stress(law, particle, true);
      lane.store_yielding(particle);
    }
    lane.store_placement(particle);
    lane.store_motion(particle);
  }
}

GS_HOT void scatter_any_home(const SolverState& state, int32_t header, SubstepBounds& bounds) {
  if (state.particles.homes[header].particle_count == 0) return;
  state.dim() == 2 ? scatter_home<2>(state, header, bounds)
                   : scatter_home<3>(state, header, bounds);
}

GS_HOT void gather_any_home(const SolverState& state, int32_t header) {
  if (state.particles.homes[header].particle_count == 0) return;
  state.dim() == 2 ? gather_home<2>(state, header) : gather_home<3>(state, header);
}

}  // namespace

void particles_to_grid(SolverState& state) {
  std::mutex mutex;
  parallel_for(state.grids.next.block_count, 1, [&](int64_t begin, int64_t end) {
    SubstepBounds bounds;
    for (auto header = static_cast<int32_t>(begin); header < end; ++header) {
      scatter_any_home(state, header, bounds);
    }
    const std::scoped_lock lock(mutex);
    SubstepBounds& all = state.measured;
    all.wave_speed = std::max(all.wave_speed, bounds.wave_speed);
    all.clearance_cells = std::min(all.clearance_cells, std::max(bounds.clearance_cells, 0.0F));
  });
  parallel_for(state.grids.next.block_count, 16, [&](int64_t begin, int64_t end) {
    for (auto header = static_cast<int32_t>(begin); header < end; ++header)
      collect_tiles(state, header);
  });
}

void grid_to_particles(const SolverState& state) {
  parallel_for(state.grids.next.block_count, 1, [&](int64_t begin, int64_t end) {
    for (auto header = static_cast<int32_t>(begin); header < end; ++header) {
      gather_any_home(state, header);
    }
  });
}

}  // namespace gridscope::on_cpu
