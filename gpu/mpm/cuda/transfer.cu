// One kernel for both transfers. A warp takes a group of 32 particles and never waits for another.
// Fused, it ends one substep and begins the next while velocity and stress are in registers.
#include "gpu/mpm/cuda/launcher.hpp"
#include "gpu/mpm/cuda/warp_scatter.cuh"

namespace gridscope::on_cuda {
namespace {

constexpr int threads = 128;
constexpr int blocks_resident = 4;

// update_grid stands for the transfer that follows it in a run.
__device__ TransferPlan plan_of(const DeviceState* state, Stage stage) {
  if (stage == Stage::update_grid) return state->transfer;
  if (!state->is_due(stage)) return {};
  NodeMotion* const nodes = state->grids.next.motion;
  const auto dt = static_cast<float>(state->clock.dt);
  if (stage == Stage::particles_to_grid) return {.scatter_to = nodes, .scatter_dt = dt};
  return {.gather_from = nodes, .gather_dt = dt};
}

template <int Dim>
__device__ bool follow_grid(Particle<Dim>& particle, const HomeBlock& home, glm::ivec3 corner,
                            const TransferPlan& plan, CellSize cell) {
  const TileStencil<Dim> stencil(particle.position, cell.per_metre, corner);
  const auto* const nodes = reinterpret_cast<const float4*>(plan.gather_from);
  gather(particle, stencil.offset, cell, [&](int i, int j, int k) {
    const float4 node = __ldg(nodes + slot_in_tile<Dim>(home, stencil.first + glm::ivec3(i, j, k)));
    return Vec<Dim>(glm::vec3(node.x, node.y, node.z));
  });
  return advect(particle, plan.gather_dt, cell);
}

template <int Dim>
__global__ void __launch_bounds__(threads, blocks_resident)
    transfer_particles(DeviceState* state, Stage stage) {
  __shared__ StagedDeposit staged[threads];
  const TransferPlan plan = plan_of(state, stage);
  const bool gathers = plan.gather_from != nullptr;
  const bool scatters = plan.scatter_to != nullptr;
  if (!gathers && !scatters) return;
  const ParticleView particles = state->particles;
  const BlockKey* const keys = state->grids.next.keys;
  const MaterialLaw* const laws = in_global_memory(state->scene.laws);
  const CellSize cell{state->grids.next.cell_width, state->scene.cells_per_metre};

  SubstepBounds bounds;
  for (int32_t place = thread_in_launch(); place < particles.lane_count();
       place += threads_in_launch()) {
    const ParticleLane<Dim> lane(in_global_memory(particles.groups), place);
    Particle<Dim> particle = lane.load_without_motion();
    if (place + threads_in_launch() < particles.count && lane_id() < 15) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(
          reinterpret_cast<const char*>(&particles.group(place + threads_in_launch())) +
          128 * lane_id()));
    }
    // Idle lanes go through the motions on the first home, so that the warp stays together.
    const bool was_live = place < particles.count && !particle.tag.failed;
    const uint32_t header = was_live ? particle.tag.header : 0;
    const glm::ivec3 corner = tile_corner(__ldg(keys + header));
    bool live = was_live;
    if (gathers) {
      live &= follow_grid(particle, particles.homes[header], corner, plan, cell);
    } else {
      lane.load_motion(particle);
    }
    const MaterialLaw& law = laws[particle.tag.material];
    const Mat<Dim> stress = kirchhoff_stress(law, particle, gathers);
    if (gathers && live) {
      lane.store_placement(particle);
      if (law.can_yield() || particle.tag.broken) lane.store_yielding(particle);
      if (!scatters) lane.store_motion(particle);
    }
    if (scatters) {
      const TileStencil<Dim> stencil(particle.position, cell.per_metre, corner);
      const Deposit<Dim> deposit(law, particle, stress, stencil.offset, plan.scatter_dt, cell);
      live &= deposit.is_finite();
      if (live) {
        bounds.wave_speed = greater(bounds.wave_speed, wave_speed(law, particle));
        bounds.clearance_cells = lesser(bounds.clearance_cells, stencil.clearance_cells);
      }
      scatter_warp<Dim>(staged + (threadIdx.x - lane_id()), live, header, stencil, deposit,
                        particles.homes, in_global_memory(plan.scatter_to));
    }
    if (was_live && !live) lane.set_aside();
  }
  raise_to_warp_max(state->measured.wave_speed, bounds.wave_speed);
  lower_to_warp_min(state->measured.clearance_cells, bounds.clearance_cells);
}

}  // namespace

void Launcher::transfer(Stage stage) const {
  const auto kernel = dim == 2 ? transfer_particles<2> : transfer_particles<3>;
  kernel<<<blocks_for(particle_count, threads, threads * blocks_resident), threads, 0, stream>>>(
      state, stage);
}

void Launcher::planned_transfer() const { transfer(Stage::update_grid); }

}  // namespace gridscope::on_cuda
