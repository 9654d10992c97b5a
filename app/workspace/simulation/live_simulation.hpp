// Keeps the simulation on the device equal to the workspace's moment, and logs what changes it.
#pragma once

#include "app/workspace/engine.hpp"
#include "app/workspace/simulation/simulation_state.hpp"
#include "gpu/mpm/simulation.hpp"

namespace gridscope {

// As it is at the cursor, until the next command. Refuses if there is none.
const Simulation& simulation_of(Engine& engine);

// Each of these logs an event of the given name, and the moment after it.
void start_simulation(Engine& engine, const Scene& scene);
void change_scene(Engine& engine, const Scene& scene, const std::string& name,
                  const std::string& detail);
void add_body(Engine& engine, const Body& body, const std::string& name);
// The particles and grids go back to that moment, and the settings stay as they are.
void return_to(Engine& engine, const Moment& moment);

struct StepRequest {
  enum class Unit { kernels, substeps, seconds, frames };
  Unit unit = Unit::frames;
  double amount = 1;
};
// Returns why it stopped early, which is then a finding too.
Simulation::Stopped step_simulation(Engine& engine, StepRequest request);

// Brings the device's simulation and the lent arrays into line with the workspace. Refuses, having
// changed nothing, if history no longer holds that moment.
void follow_simulation(Engine& engine);

// Of `kept`, if those are on the device now; otherwise none.
std::vector<SimulationTable> live_tables(Engine& engine, const KeptTables& kept);

}  // namespace gridscope
