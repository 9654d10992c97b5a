// What a Simulation is made of, for the files that implement it.
#pragma once

#include "gpu/mpm/device_scene.hpp"
#include "gpu/mpm/simulation.hpp"
#include "gpu/mpm/stepper.hpp"

namespace gridscope {

struct Simulation::Parts {
  Parts(Device& device, Scene scene, int32_t block_capacity);

  int64_t memory_limit_bytes() const;
  // After an overflow: makes room for more blocks, or says why it cannot.
  Stopped grow_grids();
  Stopped run_stages(int count);
  Stopped finish_substep();
  double run_batch();
  Stopped run_to(StepGoal goal, Progress& progress);
  Stopped check_pace() const;

  Device& device;
  Scene scene;
  DeviceScene device_scene;
  SolverState state;
  SimulationStorage storage;
  std::unique_ptr<Stepper> stepper;
  StageTimes stage_milliseconds{};
  int64_t batch_substeps = 1;  // how many run between two looks at the cancel flag
  std::optional<ParticleStatistics> statistics;  // until the particles next change
};

}  // namespace gridscope
