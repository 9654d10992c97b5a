// How a Simulation advances: in batches that can be cancelled, growing its grids on the way.
#include <algorithm>
#include <chrono>

#include "gpu/core/text.hpp"
#include "gpu/mpm/simulation_parts.hpp"
#include "gpu/mpm/tile.hpp"

namespace gridscope {
namespace {

// Small grids double. Large ones grow by a quarter, since spare blocks are then real memory.
int64_t grown_capacity(const SolverState& state) {
  const int64_t capacity = state.grids.next.block_capacity;
  const int64_t packed_blocks =
      state.particles.count / (nodes_per_block(state.dim()) * blocks_per_tile(state.dim()));
  const int64_t wanted = std::max(
      capacity + std::max(std::min<int64_t>(capacity, 2048), capacity / 4), packed_blocks * 4 / 3);
  return std::min<int64_t>(wanted, homeless);
}

// Matter that a fixed dt has blown to dust takes 8 blocks a particle, and would crawl on until
// memory ran out.
Simulation::Stopped check_blown_apart(const SolverState& state) {
  const int32_t blocks = state.grids.next.block_capacity;
  const double cells = state.bounds.node_speed * state.scene.fixed_dt * state.scene.cells_per_metre;
  if (state.clock.first_unstable_substep == 0 || cells < 1 ||
      blocks < std::max(4096, state.particles.count / 4))
    return {};
  return fmt::format(
      "at substep {} the particles have flown apart: they reach more than {} blocks, and cross up "
      "to {:.3g} cells in one dt of {:g} s; go back, and lower dt or make it adaptive with `sim "
      "set "
      "--dt 0`",
      format_count(state.clock.substeps + 1), format_count(blocks), cells, state.scene.fixed_dt);
}

void check_count(int64_t count, std::string_view what) {
  if (count >= 0 && count <= max_substeps_per_step) return;
  refuse("one step takes 0 to {} {}, not {}", format_count(max_substeps_per_step), what,
         format_count(count));
}

}  // namespace

Simulation::Stopped Simulation::Parts::grow_grids() {
  // The rebuild that overflowed wrote over the previous grid's keys, after saving them.
  const GridView& spoilt = state.grids.previous;
  device.copy(spoilt.keys, spoilt.previous_owners, spoilt.block_capacity * sizeof(BlockKey));
  rehash(device, spoilt);
  state.overflowed = false;
  if (Stopped stopped = check_blown_apart(state)) return stopped;

  int64_t capacity = grown_capacity(state);
  const int64_t before = spoilt.block_capacity;
  while (capacity > before &&
         storage.size_bytes(state.particles.count, capacity) > memory_limit_bytes()) {
    capacity = before + (capacity - before) / 2;
  }
  if (capacity == before) {
    return fmt::format(
        "at substep {} the particles reach more than {} blocks, which is all that fits under the "
        "simulation's memory limit of {}; if they have flown apart, lower dt; otherwise raise the "
        "limit with `sim set --memory-limit`",
        format_count(state.clock.substeps + 1), format_count(before),
        format_bytes(memory_limit_bytes()));
  }
  try {
    storage.grow_grids(static_cast<int32_t>(capacity));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input) throw;
    return fmt::format("at substep {} the grids need room for {} blocks: {}",
                       format_count(state.clock.substeps + 1), format_count(capacity),
                       error.what());
  }
  return {};
}

// Only the first stage of a substep overflows, so an overflow means that none has run.
Simulation::Stopped Simulation::Parts::run_stages(int count) {
  statistics.reset();
  for (stepper->run_stages(state, count, stage_milliseconds); state.overflowed;
       stepper->run_stages(state, count, stage_milliseconds)) {
    if (Stopped stopped = grow_grids()) return stopped;
  }
  return {};
}

Simulation::Stopped Simulation::Parts::finish_substep() {
  const int done = static_cast<int>(state.clock.next_stage);
  return done == 0 ? Stopped() : run_stages(stage_count - done);
}

// A runaway makes an adaptive dt so short that a step would seem to hang.
Simulation::Stopped Simulation::Parts::check_pace() const {
  if (!std::isfinite(state.goal.time)) return {};
  const SubstepBounds& bounds = state.bounds;
  const bool runaway = bounds.node_speed > 100 * bounds.wave_speed;
  const double substeps = (state.goal.time - state.clock.time) / state.next_dt();
  if (substeps <= (runaway ? 1e5 : max_substeps_per_step)) return {};
  return fmt::format(
      "reaching {:g} s would take {:.3g} more substeps of {:.3g} s, with particles at {:.3g} m/s "
      "and waves at {:.3g} m/s; {}, or step with --substeps",
      state.goal.time, substeps, state.next_dt(), bounds.node_speed, bounds.wave_speed,
      runaway ? "slow the runaway particles" : "ask for less time, soften the material");
}

// Runs for about a twentieth of a second, and returns how many substeps may be left.
double Simulation::Parts::run_batch() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::duration<double> batch_time(0.05);
  const int64_t before = state.clock.substeps;
  const double left = std::min(static_cast<double>(state.goal.substeps - before - 1),
                               (state.goal.time - state.clock.time) / state.next_dt());
  const Clock::time_point began = Clock::now();
  stepper->run_substeps(state, std::clamp<int64_t>(static_cast<int64_t>(left), 1, batch_substeps));
  const auto ran = static_cast<double>(state.clock.substeps - before);
  batch_substeps =
      static_cast<int64_t>(std::clamp(ran * (batch_time / (Clock::now() - began)), 1.0, 1e4));
  return std::max(left - ran, 1.0);
}

Simulation::Stopped Simulation::Parts::run_to(StepGoal goal, Progress& progress) {
  const auto reached = [&] {
    return state.clock.substeps >= goal.substeps || state.clock.time >= goal.time;
  };
  const auto under_way = [&] { return state.clock.next_stage != Stage::activate_blocks; };
  const int64_t start = state.clock.substeps;
  state.goal = goal;  // it bounds the dt of a substep that has begun, too
  if (Stopped stopped = finish_substep(); stopped || reached()) {
    state.goal = {};
    return stopped;
  }

  statistics.reset();
  Stopped early;  // why the goal was brought forward
  Stopped full;
  while (!full && (under_way() || !state.next_substep_is_last())) {
    if (!early) early = check_pace();
    if (early) state.goal.substeps = std::min(state.goal.substeps, state.clock.substeps + 2);
    const double left = run_batch();
    if (state.overflowed) full = grow_grids();
    const auto done = static_cast<double>(state.clock.substeps - start);
    if (!progress.advance("Simulating", done / (done + left))) early = stopped_by_user;
  }
  if (!full) full = run_stages(stage_count);
  state.goal = {};
  return full ? full : reached() ? Stopped() : early;
}

Simulation::Stopped Simulation::step_substeps(int64_t count, Progress& progress) {
  check_count(count, "substeps");
  if (count == 0) return {};
  return parts_->run_to({.substeps = clock().substeps + count}, progress);
}

Simulation::Stopped Simulation::step_seconds(double seconds, Progress& progress) {
  if (!(seconds >= 0 && seconds <= 1e12)) refuse("a step takes 0 to 1e12 seconds, not {}", seconds);
  if (seconds == 0) return {};
  if (scene().dt == 0) return parts_->run_to({.time = clock().time + seconds}, progress);
  const double count = std::max(1.0, std::round(seconds / scene().dt));
  if (count > max_substeps_per_step) {
    refuse("{:g} s is {:.3g} substeps of {:g} s, and one step takes at most {}", seconds, count,
           scene().dt, format_count(max_substeps_per_step));
  }
  return step_substeps(static_cast<int64_t>(count), progress);
}

Simulation::Stopped Simulation::step_kernels(int64_t count, Progress& progress) {
  check_count(count, "kernels");
  while (count > 0) {
    const int64_t now =
        std::min<int64_t>(count, stage_count - static_cast<int>(clock().next_stage));
    if (Stopped stopped = parts_->run_stages(static_cast<int>(now))) return stopped;
    count -= now;
    if (count > 0 && progress.cancelled()) return stopped_by_user;
  }
  return {};
}

}  // namespace gridscope
