#include "app/workspace/simulation/keeper.hpp"

namespace gridscope {

int64_t state_bytes(const Simulation& simulation) {
  int64_t bytes = 0;
  for (const SimulationTable& table : simulation.tables()) bytes += table.size_bytes;
  return bytes;
}

bool Keeper::make_room(Engine& engine, int64_t more_bytes) {
  const History& history = engine.history();
  const auto fits = [&] {
    return history.snapshot_bytes() + more_bytes <= history.snapshot_budget_bytes();
  };
  if (more_bytes > history.snapshot_budget_bytes()) return false;
  while (!entries_.empty() && entries_.front().kept.expired()) entries_.pop_front();
  if (fits()) return true;
  const auto& moments = engine.workspace.get<SimulationState>().moments;
  const Moment* const present = moments.empty() ? nullptr : moments.back().get();
  std::shared_ptr<KeptTables> start;
  for (const Entry& entry : entries_) {
    if (present != nullptr &&
        entry.started_by.lock() == engine.workspace.events[present->run - 1]) {
      start = entry.kept.lock();
    }
  }
  for (const bool spare_start : {true, false}) {
    std::erase_if(entries_, [&](const Entry& entry) {
      const std::shared_ptr<KeptTables> kept = entry.kept.lock();
      if (!kept) return true;
      // The present is on the device unless the cursor has left it.
      const bool is_needed =
          present != nullptr && kept == present->kept && engine.workspace.cursor < present->event;
      if (fits() || is_needed || (spare_start && kept == start)) return false;
      kept->tables.clear();
      return true;
    });
  }
  return fits();
}

bool Keeper::keep(Engine& engine) {
  KeptTables& kept = *moment->kept;
  if (kept.complete()) return true;
  kept.tables.clear();
  if (!make_room(engine, state_bytes(*simulation))) return false;
  for (const SimulationTable& table : simulation->tables()) {
    kept.tables.push_back(
        table.size_bytes == 0 ? nullptr : engine.history().snapshot(table.data, table.size_bytes));
  }
  if (!kept.complete()) return kept.tables.clear(), false;
  const Workspace& workspace = engine.workspace;
  const bool is_start = moment->clock().kernels() == 0 && moment == find_moment(workspace);
  entries_.push_back({moment->kept, is_start ? workspace.events[moment->run - 1] : nullptr});
  return true;
}

bool Keeper::keep_before_adding(Engine& engine, int64_t added) {
  const ParticleView particles = simulation->particles();
  const int64_t since_copied = particles.count + added - particles_when_copied_;
  // A capture has only the states that were copied, so a scene of a few bodies keeps them all.
  constexpr int64_t few_moments = 64;
  if (engine.workspace.get<SimulationState>().moments.size() < few_moments ||
      since_copied < added || !is_small_addition(particles_when_copied_, since_copied)) {
    particles_when_copied_ = particles.count;
    keep(engine);
    return true;
  }
  const auto* last = reinterpret_cast<const std::byte*>(&particles.group(particles.count - 1));
  moment->kept->last_group = engine.device().download_vector(last, sizeof(ParticleGroup));
  return false;
}

void Keeper::park(Engine& engine) {
  const std::shared_ptr<const Simulation> owner = std::move(simulation);
  std::vector<std::span<std::byte>> parts;
  for (const SimulationTable& table : owner->tables())
    parts.emplace_back(table.data, table.size_bytes);
  moment->kept->tables = engine.history().park(owner, parts);
}

std::unique_ptr<Simulation> Keeper::rebuild(Engine& engine, const Moment& wanted) const {
  const auto is_there = [&](const Moment& state) {
    return (moment && moment->kept == state.kept) || state.kept->complete();
  };
  const Moment* source = &wanted;
  while (!is_there(*source) && source->kept->grown_into) source = source->kept->grown_into.get();
  if (!is_there(*source)) {
    refuse(
        "history no longer holds the simulation as it was at {:.6g} s (event {}); its budget for "
        "states is {}, and `history --snapshot-budget` makes it keep more from now on",
        wanted.clock().time, wanted.event, format_bytes(engine.history().snapshot_budget_bytes()));
  }
  const bool is_live = moment && moment->kept == source->kept;
  const std::unique_ptr<Simulation> later =
      source != &wanted && !is_live ? rebuild(engine, *source) : nullptr;
  const Simulation* const original = is_live ? simulation.get() : later.get();
  const std::vector<SimulationTable> live =
      original != nullptr ? original->tables() : std::vector<SimulationTable>{};
  std::size_t count = 0;
  const auto read = [&](const SimulationTable& table) {
    const std::size_t i = count++;
    const auto& kept = wanted.kept->tables;
    if (table.size_bytes == 0) return;
    if (original != nullptr && live[i].size_bytes >= table.size_bytes) {
      engine.device().copy(table.data, live[i].data, table.size_bytes);
      if (source == &wanted || table.name != "particles") return;
      const std::vector<std::byte>& last = wanted.kept->last_group;
      return engine.device().upload(
          table.data, {table.size_bytes - std::ssize(last), std::ssize(last)}, last.data());
    }
    if (i >= kept.size() || !kept[i]) refuse("the saved simulation lacks its {}", table.name);
    engine.history().restore(*kept[i], table.data, table.size_bytes);
  };
  return std::make_unique<Simulation>(engine.device(), *wanted.scene, wanted.header, read);
}

}  // namespace gridscope
