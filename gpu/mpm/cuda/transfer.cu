// One kernel for both transfers. A warp takes a group of 32 particles and never waits for another.
// Fused, it ends one substep and begins the next while velocity and stress are in registers.
#include <cuda_pipeline.h>

#include "gpu/mpm/cuda/launcher.hpp"
#include "gpu/mpm/cuda/warp_scatter.cuh"

namespace gridscope::on_cuda {
namespace {

constexpr int threads = 128;
constexpr int blocks_resident = 6;

// What the loop reads of the state. In shared memory, it leaves the registers to the particles.
struct Inputs {
  const float4* gather_from;
  NodeMotion* scatter_to;
  float gather_dt;
  float scatter_dt;
  ParticleGroup* groups;
  const HomeBlock* homes;
  const BlockKey* keys;
  const MaterialLaw* laws;
  CellSize cell;
  int32_t count;

  __device__ bool has_group(int32_t place) const { return (place & -warp_size) < count; }
};

// update_grid stands for the transfer that follows it in a run.
__device__ TransferPlan plan_of(const DeviceState* state, Stage stage) {
  if (stage == Stage::update_grid) return state->transfer;
  if (!state->is_due(stage)) return {};
  NodeMotion* const nodes = state->grids.next.motion;
  const auto dt = static_cast<float>(state->clock.dt);
  if (stage == Stage::particles_to_grid) return {.scatter_to = nodes, .scatter_dt = dt};
  return {.gather_from = nodes, .gather_dt = dt};
}

__device__ Inputs inputs_of(const DeviceState* state, Stage stage) {
  const TransferPlan plan = plan_of(state, stage);
  return {.gather_from = reinterpret_cast<const float4*>(plan.gather_from),
          .scatter_to = plan.scatter_to,
          .gather_dt = plan.gather_dt,
          .scatter_dt = plan.scatter_dt,
          .groups = state->particles.groups,
          .homes = state->particles.homes,
          .keys = state->grids.next.keys,
          .laws = state->scene.laws,
          .cell = {state->grids.next.cell_width, state->scene.cells_per_metre},
          .count = state->particles.count};
}

// The rows of a group that every transfer reads. They arrive while the warp works on the last.
struct IncomingGroup {
  static constexpr int word_count = offsetof(ParticleGroup, id) / sizeof(float4);
  float4 words[word_count];

  __device__ void request(const Inputs& inputs, int32_t place) {
    __syncwarp();
    if (!inputs.has_group(place)) return;
    const auto* const group = reinterpret_cast<const float4*>(inputs.groups + (place >> 5));
#pragma unroll
    for (int first = 0; first < word_count; first += warp_size) {
      const int word = first + lane_id();
      if (word < word_count) __pipeline_memcpy_async(words + word, group + word, sizeof(float4));
    }
    __pipeline_commit();
  }

  __device__ static void wait() {
    __pipeline_wait_prior(0);
    __syncwarp();
  }

  template <int Dim>
  __device__ Particle<Dim> particle() {
    return ParticleLane<Dim>(reinterpret_cast<ParticleGroup*>(words), lane_id())
        .load_without_motion();
  }
};

struct WarpMemory {
  IncomingGroup incoming;
  StagedDeposits staged;
};

// A row of the tile along x lies in two blocks. `jump` leads from the first to the second.
struct TileRow {
  int32_t slot;
  int32_t jump;
};

template <int Dim>
__device__ void gather_motion(Particle<Dim>& particle, uint32_t header, glm::ivec3 corner,
                              const Inputs& inputs) {
  const TileStencil<Dim> stencil(particle.position, inputs.cell.per_metre, corner);
  TileRow rows[4] = {};
#pragma unroll
  for (int i = 0; i < blocks_per_tile(Dim) / 2; ++i) {
    const int2 pair = __ldg(reinterpret_cast<const int2*>(inputs.homes[header].tile_headers) + i);
    rows[i] = {pair.x * nodes_per_block(Dim) + stencil.first.x,
               (pair.y - pair.x) * nodes_per_block(Dim) - block_side};
  }
  gather(particle, stencil.offset, inputs.cell, [&](int i, int j, int k) {
    const glm::ivec3 node = stencil.first + glm::ivec3(i, j, k);
    const TileRow low = node.z < block_side ? rows[0] : rows[2];
    const TileRow high = node.z < block_side ? rows[1] : rows[3];
    const TileRow row = node.y < block_side ? low : high;
    const uint32_t slot = row.slot + index_in_block({0, node.y, node.z});
    // One multiply-add a node.
    const char* const address = reinterpret_cast<const char*>(inputs.gather_from + slot) +
                                int64_t{row.jump} * ((node.x & block_side) * 4);
    // Without its mass, a node takes a register less, and more warps fit.
    const auto* const velocity = reinterpret_cast<const float*>(address + i * sizeof(float4));
    const float2 xy = __ldg(reinterpret_cast<const float2*>(velocity));
    return Vec<Dim>(glm::vec3(xy.x, xy.y, __ldg(velocity + 2)));
  });
}

template <int Dim>
__device__ void transfer_group(const Inputs& inputs, WarpMemory& memory, int32_t place,
                               int32_t next_place, SubstepBounds& bounds) {
  IncomingGroup::wait();
  Particle<Dim> moving = memory.incoming.particle<Dim>();
  // Idle lanes go through the motions on the first home, so that the warp stays together.
  const bool was_live = place < inputs.count && !moving.tag.failed;
  const uint32_t header = was_live ? moving.tag.header : 0;
  const glm::ivec3 corner = tile_corner(__ldg(inputs.keys + header));
  const auto lane = [&] { return ParticleLane<Dim>(in_global_memory(inputs.groups), place); };
  const bool gathers = inputs.gather_from != nullptr;
  gathers ? gather_motion(moving, header, corner, inputs) : lane().load_motion(moving);

  // The rest is read only now, since the nodes took the registers.
  __syncwarp();
  Particle<Dim> particle = memory.incoming.particle<Dim>();
  particle.velocity = moving.velocity;
  particle.velocity_gradient = moving.velocity_gradient;
  memory.incoming.request(inputs, next_place);
  bool live = was_live;
  if (gathers) live &= advect(particle, inputs.gather_dt, inputs.cell);
  const MaterialLaw& law = in_global_memory(inputs.laws)[particle.tag.material];
  const Mat<Dim> stress = kirchhoff_stress(law, particle, gathers);
  if (gathers && live) {
    lane().store_placement(particle);
    if (law.can_yield() || particle.tag.broken) lane().store_yielding(particle);
    if (inputs.scatter_to == nullptr) lane().store_motion(particle);
  }
  if (inputs.scatter_to != nullptr) {
    const TileStencil<Dim> stencil(particle.position, inputs.cell.per_metre, corner);
    const Deposit<Dim> deposit(law, particle, stress, stencil.offset, inputs.scatter_dt,
                               inputs.cell);
    live &= deposit.is_finite();
    if (live) {
      bounds.wave_speed = greater(bounds.wave_speed, wave_speed(law, particle));
      bounds.clearance_cells = lesser(bounds.clearance_cells, stencil.clearance_cells);
    }
    scatter_warp<Dim>(memory.staged, live, header, stencil, deposit, inputs.homes,
                      in_global_memory(inputs.scatter_to));
  }
  if (was_live && !live) lane().set_aside();
}

// A thread block takes `stretch` particles in a row, a power of two, so that it finds their nodes
// in its cache. The stretches are dealt round, since some parts of a scene cost more than others.
template <int Dim>
__global__ void __launch_bounds__(threads, blocks_resident)
    transfer_particles(DeviceState* state, Stage stage, int32_t stretch) {
  __shared__ Inputs inputs;
  __shared__ WarpMemory warps[threads / warp_size];
  if (threadIdx.x == 0) inputs = inputs_of(state, stage);
  __syncthreads();
  if (inputs.gather_from == nullptr && inputs.scatter_to == nullptr) return;

  WarpMemory& memory = warps[threadIdx.x / warp_size];
  SubstepBounds bounds;
  int32_t place = blockIdx.x * stretch + threadIdx.x;
  memory.incoming.request(inputs, place);
  while (inputs.has_group(place)) {
    int32_t next = place + threads;
    if ((next & (stretch - 1)) < threads) next += (gridDim.x - 1) * stretch;
    transfer_group<Dim>(inputs, memory, place, next, bounds);
    place = next;
  }
  raise_to_warp_max(state->measured.wave_speed, bounds.wave_speed);
  lower_to_warp_min(state->measured.clearance_cells, bounds.clearance_cells);
}

}  // namespace

void Launcher::transfer(Stage stage) const {
  const auto kernel = dim == 2 ? transfer_particles<2> : transfer_particles<3>;
  const unsigned blocks = blocks_for(particle_count, threads, threads * blocks_resident);
  const int32_t stretch = particle_count / blocks >= 8 * threads ? 4 * threads : threads;
  kernel<<<blocks, threads, 0, stream>>>(state, stage, stretch);
}

void Launcher::planned_transfer() const { transfer(Stage::update_grid); }

}  // namespace gridscope::on_cuda
