#include "app/workspace/simulation/live_simulation.hpp"

#include <glm/common.hpp>

#include "app/workspace/simulation/keeper.hpp"

namespace gridscope {
namespace {

using Unit = StepRequest::Unit;

constexpr int64_t max_frames_per_step = 1'000'000;
constexpr int64_t plotted_moments = 1024;

std::string array_name(const SimulationTable& table) {
  return simulation_array_prefix + table.name;
}

// Tables move and grow, so their arrays follow them.
void lend_tables(Engine& engine, const Simulation& simulation) {
  Workspace& workspace = engine.workspace;
  for (const SimulationTable& table : simulation.tables()) {
    const Array& array = workspace.arrays.at(array_name(table));
    const AllocationId id = array.allocation;
    if (workspace.allocation(id).owner != simulation_name || array.type != table.type) {
      refuse("'{}' is not the simulation's table of that name", array.name);
    }
    const Layout layout = Layout::dense(table.type.size_bytes(), table.shape);
    if (array.layout != layout) workspace.arrays.put({array.name, id, array.type, layout});
    if (workspace.allocation(id).size_bytes != table.size_bytes) {
      workspace.allocations.edit(id - 1).size_bytes = table.size_bytes;
    }
    engine.memory().lend(id, std::span(table.data, table.size_bytes));
  }
}

// Of the tables whose names start with one of `prefixes`.
std::vector<Access> writes_to(Engine& engine, std::initializer_list<std::string_view> prefixes) {
  std::vector<Access> accesses;
  for (const SimulationTable& table : engine.part<Keeper>().simulation->tables()) {
    const auto starts = [&](std::string_view prefix) { return table.name.starts_with(prefix); };
    if (table.size_bytes == 0 || std::ranges::none_of(prefixes, starts)) continue;
    accesses.push_back({.allocation = engine.workspace.arrays.at(array_name(table)).allocation,
                        .footprint = {.width_bytes = table.size_bytes},
                        .certainty = Certainty::unknown});
  }
  return accesses;
}

// Frames that history has dropped serve only the plots, which need no more than they have pixels.
void thin_out(SharedList<std::shared_ptr<const Moment>>& moments) {
  if (moments.size() < 2 * plotted_moments || moments.size() % plotted_moments != 0) return;
  const double gap = moments.back()->clock().time / plotted_moments;
  SharedList<std::shared_ptr<const Moment>> thinned;
  for (int64_t i = 0; i < moments.size(); ++i) {
    const Moment& moment = *moments[i];
    const bool is_spare = i > 0 && i + 1 < moments.size() && !moment.kept->complete() &&
                          moments[i + 1]->event == moment.event &&
                          moment.clock().time - thinned.back()->clock().time < gap;
    if (!is_spare) thinned.push_back(moments[i]);
  }
  moments = std::move(thinned);
}

// The simulation as it is now, in the run of `before` and at the given event.
Moment describe(const Simulation& simulation, const Moment& before, EventId event) {
  Moment moment = before;
  moment.event = event;
  if (!before.scene || *before.scene != simulation.scene()) {
    moment.scene = std::make_shared<const Scene>(simulation.scene());
  }
  moment.header = simulation.header();
  moment.statistics = simulation.statistics();
  moment.device_bytes = simulation.device_bytes();
  moment.findings = simulation.findings();
  moment.kept = std::make_shared<KeptTables>();
  if (const ParticleStatistics& sums = moment.statistics; sums.particles > sums.failed) {
    const bool is_first = before.visited_min.x > before.visited_max.x;
    moment.visited_min = is_first ? sums.min : glm::min(before.visited_min, sums.min);
    moment.visited_max = is_first ? sums.max : glm::max(before.visited_max, sums.max);
  }
  return moment;
}

void append(Engine& engine, Moment moment) {
  auto& moments = engine.workspace.edit<SimulationState>().moments;
  moments.push_back(std::make_shared<const Moment>(std::move(moment)));
  engine.part<Keeper>().moment = moments.back();
  thin_out(moments);
}

Keeper& keeper_of(Engine& engine) {
  Keeper& keeper = engine.part<Keeper>();
  if (keeper.moment.get() != &moment_of(engine.workspace)) follow_simulation(engine);
  return keeper;
}

// One kernel is named after its stage, and reset_grid is the memset that it amounts to.
Event event_of_kernel(Engine& engine, Stage stage) {
  const Simulation& simulation = *engine.part<Keeper>().simulation;
  Event event{.name = name_of(stage)};
  if (stage == Stage::activate_blocks) event.accesses = writes_to(engine, {""});
  if (stage == Stage::grid_to_particles) event.accesses = writes_to(engine, {"particles"});
  if (stage == Stage::particles_to_grid) event.accesses = writes_to(engine, {"next.nodes"});
  if (stage == Stage::copy_grid_projection_data) {
    event.accesses = writes_to(engine, {"next.projections"});
  }
  const bool clears = stage == Stage::reset_grid && !simulation.scene().skip_reset_grid;
  if (stage == Stage::update_grid || clears) {
    event.accesses = writes_to(engine, {"next.nodes", "next.projections"});
  }
  if (const GridView grid = simulation.grids().next; clears && grid.block_count > 0) {
    event.kind = EventKind::memset;
    for (Access& access : event.accesses) {
      access.footprint.width_bytes /= grid.block_capacity;
      access.footprint.width_bytes *= grid.block_count;
      access.certainty = Certainty::exact;
      access.fill = Fill{.element_bytes = 4};
    }
  }
  return event;
}

Event event_of_step(Engine& engine, const SimulationClock& from) {
  const SimulationClock& to = engine.part<Keeper>().simulation->clock();
  if (to.kernels() == from.kernels() + 1) {
    Event event = event_of_kernel(engine, from.next_stage);
    event.detail = fmt::format("substep {}", format_count(from.substeps + 1));
    return event;
  }
  return {.name = "sim step",
          .detail = fmt::format("to substep {}, {:.6g} s", format_count(to.substeps), to.time),
          .accesses = writes_to(engine, {""})};
}

// While it plays, frame after frame extends one event, or the timeline would hold little else.
void log_step(Engine& engine, const SimulationClock& from, bool is_playing) {
  Workspace& workspace = engine.workspace;
  Event event = event_of_step(engine, from);
  if (is_playing) event.name = "sim play";
  if (!is_playing || workspace.events.size_in_memory() == 0 ||
      workspace.events.back()->name != event.name) {
    engine.record(std::move(event));
    return;
  }
  Event longer = *workspace.events.back();
  longer.detail = event.detail;
  workspace.events.replace(workspace.present() - 1,
                           std::make_shared<const Event>(std::move(longer)));
}

Simulation::Stopped step_once(Simulation& simulation, StepRequest request, Progress& progress) {
  if (request.unit == Unit::seconds) return simulation.step_seconds(request.amount, progress);
  if (request.unit == Unit::frames) {
    return simulation.step_seconds(simulation.scene().frame_seconds, progress);
  }
  const auto count = static_cast<int64_t>(request.amount);
  return request.unit == Unit::kernels ? simulation.step_kernels(count, progress)
                                       : simulation.step_substeps(count, progress);
}

}  // namespace

const Simulation& simulation_of(Engine& engine) { return *keeper_of(engine).simulation; }

void start_simulation(Engine& engine, const Scene& scene) {
  auto simulation = std::make_unique<Simulation>(engine.device(), scene);
  Workspace& workspace = engine.workspace;
  for (const SimulationTable& table : simulation->tables()) {
    if (has_simulation(workspace)) break;
    const std::string name = array_name(table);
    if (workspace.arrays.find(name) != nullptr) {
      refuse("the simulation needs the name '{}' for one of its tables; `free` that array", name);
    }
    workspace.arrays.put(
        {.name = name,
         .allocation = engine.add_lent_allocation(name, simulation_name, table.size_bytes),
         .type = table.type});
  }
  Keeper& keeper = engine.part<Keeper>();
  if (keeper.simulation) keeper.keep(engine);
  const Uninterrupted until_described;
  keeper.simulation = std::move(simulation);
  const EventId event =
      engine.record({.name = "sim new",
                     .detail = fmt::format("{}D, cell {:g} m", scene.dim, scene.cell_width),
                     .accesses = writes_to(engine, {""})});
  append(engine, describe(*keeper.simulation, {.run = event}, event));
  workspace.findings.erase_if(
      [](const Finding& found) { return found.subject == simulation_name; });
  workspace.playing = false;
}

void change_scene(Engine& engine, const Scene& scene, const std::string& name,
                  const std::string& detail) {
  Keeper& keeper = keeper_of(engine);
  const Uninterrupted whole_scene;
  keeper.simulation->set_scene(scene);
  const EventId event = engine.record({.kind = EventKind::copy, .name = name, .detail = detail});
  Moment moment = describe(*keeper.simulation, *keeper.moment, event);
  moment.kept = keeper.moment->kept;
  append(engine, std::move(moment));
}

void add_body(Engine& engine, const Body& body, const std::string& name) {
  Keeper& keeper = keeper_of(engine);
  Simulation& simulation = *keeper.simulation;
  // Adding finishes a substep that is under way. That is logged as a step of its own.
  if (simulation.clock().next_stage != Stage::activate_blocks) {
    step_simulation(engine, {Unit::substeps, 1});
  }
  const std::shared_ptr<KeptTables> before = keeper.moment->kept;
  const bool was_copied = keeper.keep_before_adding(engine, std::ssize(body.positions));
  const Uninterrupted whole_body;
  simulation.add(body);
  const EventId event =
      engine.record({.name = name,
                     .detail = format_count(std::ssize(body.positions)) + " particles",
                     .accesses = writes_to(engine, {"particles"})});
  append(engine, describe(simulation, *keeper.moment, event));
  if (!was_copied) before->grown_into = keeper.moment;
}

void return_to(Engine& engine, const Moment& moment) {
  Keeper& keeper = keeper_of(engine);
  std::unique_ptr<Simulation> earlier = keeper.rebuild(engine, moment);
  earlier->set_scene(*keeper.moment->scene);
  keeper.keep(engine);
  const Uninterrupted until_described;
  keeper.simulation = std::move(earlier);
  const EventId event = engine.record(
      {.kind = EventKind::copy,
       .name = "sim back",
       .detail = fmt::format("to substep {}, {:.6g} s", format_count(moment.clock().substeps),
                             moment.clock().time),
       .accesses = writes_to(engine, {""})});
  Moment returned = describe(*keeper.simulation, *keeper.moment, event);
  returned.kept = moment.kept;
  returned.stage_milliseconds = moment.stage_milliseconds;
  append(engine, std::move(returned));
  engine.workspace.playing = false;
}

Simulation::Stopped step_simulation(Engine& engine, StepRequest request) {
  Keeper& keeper = keeper_of(engine);
  Simulation& simulation = *keeper.simulation;
  const int64_t rounds = request.unit == Unit::frames ? static_cast<int64_t>(request.amount) : 1;
  if (rounds > max_frames_per_step) {
    refuse("one step takes at most {} frames", format_count(max_frames_per_step));
  }
  if (request.amount == 0) return {};
  const SimulationClock from = simulation.clock();
  const bool can_undo = keeper.keep(engine);

  const Uninterrupted whole_substeps;  // the solver itself stops between two of them
  std::vector<Moment> frames;
  Simulation::Stopped stopped;
  for (int64_t round = 0; round < rounds && !stopped; ++round) {
    stopped = step_once(simulation, request, engine.progress());
    if (!stopped && !engine.progress().advance("Simulating", (round + 1.0) / rounds) &&
        round + 1 < rounds) {
      stopped = Simulation::stopped_by_user;
    }
    const bool is_plotted = round % divide_up(rounds, plotted_moments) == 0;
    if (!is_plotted && !stopped && round + 1 < rounds) continue;
    Moment frame = describe(simulation, frames.empty() ? *keeper.moment : frames.back(), 0);
    for (int stage = 0; stage < stage_count; ++stage) {
      // A simulation that was restored has not timed every stage yet.
      const float taken = simulation.stage_milliseconds().at(stage);
      if (taken > 0) frame.stage_milliseconds.at(stage) = taken;
    }
    frames.push_back(std::move(frame));
  }

  log_step(engine, from, engine.workspace.playing && request.unit == Unit::frames);
  if (stopped && stopped != Simulation::stopped_by_user) {
    frames.back().findings.push_back({.kind = "step-stopped",
                                      .severity = Severity::error,
                                      .message = *stopped,
                                      .subject = simulation_name});
  }
  for (Moment& frame : frames) {
    frame.event = engine.workspace.cursor;
    append(engine, std::move(frame));
  }
  if (stopped == Simulation::stopped_by_user && can_undo) stop_as_cancelled();
  if (stopped) engine.workspace.playing = false;
  return stopped;
}

void follow_simulation(Engine& engine) {
  Keeper& keeper = engine.part<Keeper>();
  const Workspace& workspace = engine.workspace;
  const std::shared_ptr<const Moment> wanted = find_moment(workspace);
  if (wanted != keeper.moment) {
    std::unique_ptr<Simulation> simulation = wanted ? keeper.rebuild(engine, *wanted) : nullptr;
    const bool tables_leave = keeper.moment && !(wanted && wanted->kept == keeper.moment->kept);
    const bool is_unkept = tables_leave && !keeper.keep(engine);
    if (is_unkept && has_simulation(workspace) &&
        workspace.get<SimulationState>().moments.back()->kept == keeper.moment->kept) {
      refuse(
          "leaving the present means keeping {} of the simulation, and history's budget for states "
          "is {}; raise it with `history --snapshot-budget`",
          format_bytes(state_bytes(*keeper.simulation)),
          format_bytes(engine.history().snapshot_budget_bytes()));
    }
    if (is_unkept && workspace.timeline() != keeper.timeline) keeper.park(engine);
    keeper.simulation = std::move(simulation);
    keeper.moment = wanted;
  }
  keeper.timeline = workspace.timeline();
  keeper.make_room(engine, 0);
  if (keeper.simulation) lend_tables(engine, *keeper.simulation);
}

std::vector<SimulationTable> live_tables(Engine& engine, const KeptTables& kept) {
  const Keeper& keeper = engine.part<Keeper>();
  if (!keeper.moment || keeper.moment->kept.get() != &kept) return {};
  return keeper.simulation->tables();
}

}  // namespace gridscope
