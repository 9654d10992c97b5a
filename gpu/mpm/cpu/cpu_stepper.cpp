// The CPU runs every substep stage by stage.
#include <chrono>
#include <mutex>

#include "gpu/device/parallel.hpp"
#include "gpu/grid/node_reuse.hpp"
#include "gpu/mpm/cpu/stages.hpp"
#include "gpu/mpm/physics/node_update.hpp"
#include "gpu/mpm/stepper.hpp"

namespace gridscope::on_cpu {
namespace {

constexpr int64_t nodes_per_task = 2048;

void reset_grid(const SolverState& state) {
  if (state.scene.skip_reset_grid) return;
  const GridView grid = state.grids.next;
  parallel_for(grid.node_count(), 4 * nodes_per_task, [&](int64_t begin, int64_t end) {
    for (int64_t slot = begin; slot < end; ++slot) reset_node(grid, slot);
  });
}

void copy_grid_projection_data(const SolverState& state) {
  if (state.scene.skip_copy_grid_projection_data) return;
  const GridPair grids = state.grids;
  const int nodes = nodes_per_block(state.dim());
  const bool stale = state.must_project_again();
  parallel_for(grids.next.block_count, 2 * nodes_per_task / nodes, [&](int64_t begin, int64_t end) {
    for (auto header = static_cast<int32_t>(begin); header < end; ++header) {
      const int32_t before = grids.previous.table.find(grids.next.keys[header]);
      if (before == no_header) continue;
      for (int node = 0; node < nodes; ++node) {
        copy_node_projection(grids, grids.previous.physical_id(before) + node,
                             grids.next.physical_id(header) + node, stale);
      }
    }
  });
}

void update_grid(SolverState& state) {
  std::mutex mutex;
  const NodeUpdate fresh(state);
  parallel_for(state.grids.next.node_count(), nodes_per_task, [&](int64_t begin, int64_t end) {
    NodeUpdate update = fresh;
    for (int64_t slot = begin; slot < end; ++slot) update(slot);
    const std::scoped_lock lock(mutex);
    state.measured.node_speed = std::max(state.measured.node_speed, update.fastest_speed());
    state.clock.collider_queries += update.queries();
  });
}

void run_stage(SolverState& state) {
  switch (state.clock.next_stage) {
    case Stage::activate_blocks:
      activate_blocks(state);
      break;
    case Stage::reset_grid:
      reset_grid(state);
      break;
    case Stage::copy_grid_projection_data:
      copy_grid_projection_data(state);
      break;
    case Stage::choose_dt:
      break;  // it has only a serial part
    case Stage::particles_to_grid:
      particles_to_grid(state);
      break;
    case Stage::update_grid:
      update_grid(state);
      break;
    case Stage::grid_to_particles:
      grid_to_particles(state);
      break;
  }
  if (!state.overflowed) state.finish_stage();
}

class CpuStepper final : public Stepper {
 public:
  void run_stages(SolverState& state, int count, StageTimes& milliseconds) override {
    using Clock = std::chrono::steady_clock;
    for (int i = 0; i < count && !state.overflowed; ++i) {
      float& taken = milliseconds.at(static_cast<int>(state.clock.next_stage));
      const Clock::time_point start = Clock::now();
      run_stage(state);
      taken = std::chrono::duration<float, std::milli>(Clock::now() - start).count();
    }
  }

  void run_substeps(SolverState& state, int64_t count) override {
    StageTimes unused;
    for (int64_t i = 0; i < count && !state.overflowed && !state.next_substep_is_last(); ++i) {
      run_stages(state, stage_count, unused);
    }
  }
};

}  // namespace

std::unique_ptr<Stepper> make_stepper() { return std::make_unique<CpuStepper>(); }

}  // namespace gridscope::on_cpu
