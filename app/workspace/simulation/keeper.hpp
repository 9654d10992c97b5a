// Owns the simulation on the device, and decides which of its earlier states history keeps.
#pragma once

#include <deque>

#include "app/workspace/engine.hpp"
#include "app/workspace/simulation/simulation_state.hpp"
#include "gpu/mpm/simulation.hpp"

namespace gridscope {

class Keeper {
 public:
  std::unique_ptr<Simulation> simulation;
  std::shared_ptr<const Moment> moment;   // what the simulation is
  std::shared_ptr<const Event> timeline;  // that of the workspace which it was last brought to

  // Copies the simulation's tables into history, unless they are there. False if they do not fit.
  bool keep(Engine& engine);
  // Before particles are added. False if it made no copy because the state that follows will serve;
  // the caller then sets KeptTables::grown_into.
  bool keep_before_adding(Engine& engine, int64_t added);
  // Gives the simulation itself to history, when its workspace is replaced and no copy fits.
  void park(Engine& engine);
  // A new simulation in that state. Refuses one that history does not hold.
  std::unique_ptr<Simulation> rebuild(Engine& engine, const Moment& wanted) const;
  // Drops states until `more_bytes` fit the budget: the oldest first, but the start of a run last
  // and the present never. False if that is not enough.
  bool make_room(Engine& engine, int64_t more_bytes);

 private:
  struct Entry {
    std::weak_ptr<KeptTables> kept;
    std::weak_ptr<const Event> started_by;  // set for a state before the first step of its run
  };
  std::deque<Entry> entries_;  // oldest first
  int64_t particles_when_copied_ = 0;
};

// The bytes of its tables.
int64_t state_bytes(const Simulation& simulation);

}  // namespace gridscope
