#include "gpu/mpm/simulation.hpp"

#include "gpu/core/text.hpp"
#include "gpu/mpm/particle_passes.hpp"
#include "gpu/mpm/physics/transfer.hpp"
#include "gpu/mpm/simulation_parts.hpp"

namespace gridscope {
namespace {

constexpr int32_t least_block_capacity = 64;

Scene validated(Scene scene) {
  validate(scene);
  return scene;
}

std::unique_ptr<Stepper> make_stepper([[maybe_unused]] Device& device) {
  if constexpr (with_cuda) {
    if (device.is_cuda()) return on_cuda::make_stepper(device);
  }
  return on_cpu::make_stepper();
}

void check_list(const std::vector<glm::vec3>& list, std::string_view what, double limit, int dim) {
  for (std::size_t i = 0; i < list.size(); ++i) {
    const glm::vec3 v = list[i];
    if (std::abs(v.x) < limit && std::abs(v.y) < limit && std::abs(v.z) < limit &&
        (dim == 3 || v.z == 0))
      continue;
    refuse(
        "the {} of the body's particle {} is ({}, {}, {}); each coordinate must be finite and "
        "within ±{:g}{}",
        what, i, v.x, v.y, v.z, limit, dim == 2 ? ", and z must be 0" : "");
  }
}

void validate(const Body& body, const Scene& scene) {
  if (body.material < 0 || body.material >= std::ssize(scene.materials)) {
    refuse("there is no material {}; the scene has {}", body.material, scene.materials.size());
  }
  const double mass = body.particle_volume * scene.materials[body.material].density;
  if (!(mass >= 1e-20 && mass <= 1e20)) {
    refuse(
        "each particle would weigh {:g} kg; choose units in which that is between 1e-20 and 1e20",
        mass);
  }
  if (!body.velocities.empty() && body.velocities.size() != body.positions.size()) {
    refuse("the body has {} positions but {} velocities", body.positions.size(),
           body.velocities.size());
  }
  constexpr double fastest = 1e15;
  check_list(body.positions, "position", world_reach_cells * scene.cell_width, scene.dim);
  check_list(body.velocities, "velocity", fastest, scene.dim);
  check_list({body.velocity}, "velocity", fastest, scene.dim);
  check_list({body.spin}, "spin", 1e9, 3);
  if (scene.dim == 2 && (body.spin.x != 0 || body.spin.y != 0))
    refuse("a 2D body spins only about z");
}

SimulationHeader validated(const SimulationHeader& header) {
  const auto within = [](int64_t value, int64_t most) { return value >= 0 && value <= most; };
  const int32_t capacity = header.block_capacity;
  if (!within(header.particle_count, max_particles) || capacity < least_block_capacity ||
      !within(capacity, homeless) || !within(header.previous_block_count, capacity) ||
      !within(header.next_block_count, capacity) ||
      !within(static_cast<int>(header.clock.next_stage), stage_count - 1) ||
      !within(header.clock.substeps, int64_t{1} << 56) || !std::isfinite(header.clock.time)) {
    refuse("the saved simulation is damaged: its counts or its clock are out of range");
  }
  return header;
}

}  // namespace

Simulation::Parts::Parts(Device& on, Scene first_scene, int32_t block_capacity)
    : device(on),
      scene(validated(std::move(first_scene))),
      device_scene(device, scene, {}),
      state{.scene = device_scene.view()},
      storage(device, state, scene.dim, block_capacity),
      stepper(make_stepper(device)) {}

int64_t Simulation::Parts::memory_limit_bytes() const {
  return scene.memory_limit_bytes > 0 ? scene.memory_limit_bytes : device.info().memory_bytes / 2;
}

Simulation::Simulation(Device& device, Scene scene)
    : parts_(std::make_unique<Parts>(device, std::move(scene), least_block_capacity)) {}

Simulation::Simulation(Device& device, Scene scene, const SimulationHeader& header,
                       const std::function<void(const SimulationTable&)>& read)
    : parts_(std::make_unique<Parts>(device, std::move(scene), validated(header).block_capacity)) {
  SolverState& state = parts_->state;
  parts_->storage.grow_particles(header.particle_count);
  state.clock = header.clock;
  state.grids.previous.block_count = header.previous_block_count;
  state.grids.next.block_count = header.next_block_count;
  state.grids.previous.holds_velocity = header.previous_holds_velocity;
  state.grids.next.holds_velocity = header.next_holds_velocity;
  state.bounds = header.bounds;
  state.measured = header.measured;
  state.needs_rebuild = header.needs_rebuild;
  state.projections_stale = header.projections_stale;
  for (const SimulationTable& table : tables()) read(table);
  if (!holds_together(device, state)) {
    refuse("the saved simulation is damaged: its particles and blocks do not match");
  }
}

Simulation::~Simulation() = default;

SimulationHeader Simulation::header() const {
  const SolverState& state = parts_->state;
  return {.clock = state.clock,
          .particle_count = state.particles.count,
          .block_capacity = state.grids.next.block_capacity,
          .previous_block_count = state.grids.previous.block_count,
          .next_block_count = state.grids.next.block_count,
          .previous_holds_velocity = state.grids.previous.holds_velocity,
          .next_holds_velocity = state.grids.next.holds_velocity,
          .bounds = state.bounds,
          .measured = state.measured,
          .needs_rebuild = state.needs_rebuild,
          .projections_stale = state.projections_stale};
}

void Simulation::set_scene(Scene scene) {
  validate(scene);
  const Scene& before = parts_->scene;
  if (scene.dim != before.dim || scene.cell_width != before.cell_width ||
      scene.materials.size() < before.materials.size()) {
    refuse(
        "the dimension, the cell width and the materials in use stay; start again with `sim new`");
  }
  SolverState& state = parts_->state;
  parts_->device_scene = DeviceScene(parts_->device, scene, parts_->device_scene);
  state.scene = parts_->device_scene.view();
  state.projections_stale |= scene.colliders != before.colliders;
  if (scene.dt != before.dt) state.clock.first_unstable_substep = 0;
  const bool materials_changed = scene.materials != before.materials;
  if (materials_changed || scene.gravity != before.gravity) parts_->statistics.reset();
  parts_->scene = std::move(scene);
  if (materials_changed) {
    state.bounds.wave_speed = static_cast<float>(statistics().max_wave_speed);
    // A substep that has already scattered measured the old materials.
    if (state.clock.next_stage == Stage::update_grid)
      state.measured.wave_speed = state.bounds.wave_speed;
  }
}

void Simulation::check_room_for(double more_particles) const {
  const SolverState& state = parts_->state;
  const double count = state.particles.count + more_particles;
  if (!(count <= max_particles)) {
    refuse("that makes {:.4g} particles, and the limit is {}; use a larger cell or a smaller body",
           count, format_count(max_particles));
  }
  const int64_t bytes =
      parts_->storage.size_bytes(static_cast<int64_t>(count), state.grids.next.block_capacity);
  if (bytes > memory_limit_bytes()) {
    refuse(
        "{} particles need {}, and the simulation's memory limit is {}; use a larger cell, or "
        "raise the limit with `sim set --memory-limit`",
        format_count(static_cast<int64_t>(count)), format_bytes(bytes),
        format_bytes(memory_limit_bytes()));
  }
}

void Simulation::add(const Body& body) {
  validate(body, scene());
  if (body.positions.empty()) return;
  check_room_for(static_cast<double>(body.positions.size()));
  if (const Stopped stopped = parts_->finish_substep()) refuse("{}", *stopped);
  SolverState& state = parts_->state;
  parts_->storage.grow_particles(
      static_cast<int32_t>(state.particles.count + body.positions.size()));
  write_body(parts_->device, state, body);
  const std::optional<ParticleStatistics> earlier = std::exchange(parts_->statistics, {});
  if (earlier && earlier->failed == 0 &&
      is_small_addition(earlier->particles, std::ssize(body.positions))) {
    parts_->statistics = sum_particles(parts_->device, state, *earlier);
  }
  parts_->batch_substeps = 1;
  state.needs_rebuild = true;
  state.bounds.node_speed = std::max<float>(state.bounds.node_speed, statistics().max_speed);
  state.bounds.wave_speed = static_cast<float>(statistics().max_wave_speed);
}

const ParticleStatistics& Simulation::statistics() const {
  if (!parts_->statistics) parts_->statistics = sum_particles(parts_->device, parts_->state);
  return *parts_->statistics;
}

std::vector<Finding> Simulation::findings() const {
  std::vector<Finding> findings;
  if (clock().first_unstable_substep > 0) {
    findings.push_back({.kind = "unstable-dt",
                        .message = fmt::format(
                            "the fixed dt of {:g} s is above the stable bound, which was {:.3g} s "
                            "at substep {}; lower dt, or make it adaptive with `sim set --dt 0`",
                            scene().dt, clock().first_unstable_bound,
                            format_count(clock().first_unstable_substep))});
  }
  if (statistics().failed > 0) {
    findings.push_back({.kind = "failed-particles",
                        .severity = Severity::error,
                        .message = fmt::format(
                            "{} of {} particles were set aside: they turned non-finite, crossed "
                            "more than {:g} cells in one substep, or went further than {:.4g} m "
                            "from the origin; lower dt or their speed",
                            format_count(statistics().failed), format_count(statistics().particles),
                            runaway_cells, world_reach_cells * scene().cell_width)});
  }
  if (scene().skip_reset_grid) {
    findings.push_back(
        {.kind = "recycled-block",
         .message = "reset_grid is skipped, so each block starts with the values of its slot's "
                    "previous owner: mass piles up, and old velocities count as momentum; turn it "
                    "on with `sim set --reset-grid on`"});
  }
  for (Finding& finding : findings) finding.subject = "grid";
  return findings;
}

const Scene& Simulation::scene() const { return parts_->scene; }
const SimulationClock& Simulation::clock() const { return parts_->state.clock; }
const std::array<float, stage_count>& Simulation::stage_milliseconds() const {
  return parts_->stage_milliseconds;
}
int64_t Simulation::device_bytes() const {
  return parts_->storage.size_bytes(particles().count, grids().next.block_capacity);
}
int64_t Simulation::memory_limit_bytes() const { return parts_->memory_limit_bytes(); }
GridPair Simulation::grids() const { return parts_->state.grids; }
ParticleView Simulation::particles() const { return parts_->state.particles; }
std::vector<SimulationTable> Simulation::tables() const { return tables_of(parts_->state); }

}  // namespace gridscope
