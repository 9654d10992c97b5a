// The solver against truths from outside: another solver, mechanics, and experiments.
#include <glm/geometric.hpp>

#include <numbers>

#include "gpu/mpm/cube_scene.hpp"
#include "gpu/mpm/dense_solver.hpp"
#include "tests/gpu/mpm/scenes.hpp"

namespace gridscope {
namespace {

using std::numbers::pi;
using Validation = OnEachDevice;
using SlowValidation = OnEachDevice;

// Prints the figure too, for the table in the manual.
void expect_within(const std::string& what, double value, double expected, double share) {
  fmt::print("{}: {:.7g}, expected {:.7g} ({:+.2g}%)\n", what, value, expected,
             100 * (value / expected - 1));
  EXPECT_NEAR(value, expected, share * std::abs(expected)) << what;
}

void expect_cube(Device& device, const CubeOracle& oracle) {
  const auto [cells, centre, lowest, highest] = oracle;
  Simulation simulation(device, cube_scene());
  simulation.add(cube_body(cells));
  step(simulation, cube_oracle_substeps);
  const ParticleStatistics& sums = simulation.statistics();
  fmt::print("cube of {}: {:.6f}, {:.5f}, {:.5f}\n", sums.particles, sums.center_of_mass.y,
             sums.min.y, sums.max.y);
  EXPECT_EQ(sums.particles, 8 * cells * cells * cells);
  EXPECT_NEAR(sums.center_of_mass.y, centre, cube_oracle_tolerance);
  EXPECT_NEAR(sums.min.y, lowest, cube_oracle_tolerance);
  EXPECT_NEAR(sums.max.y, highest, cube_oracle_tolerance);
  EXPECT_TRUE(simulation.findings().empty());
}

TEST_P(Validation, SmallCubeMatchesTheOracle) { expect_cube(device(), cube_oracles[0]); }
TEST_P(SlowValidation, MillionParticleCubeMatchesTheOracle) {
  expect_cube(device(), cube_oracles[1]);
}
TEST_P(SlowValidation, EightMillionParticleCubeMatchesTheOracle) {
  expect_cube(device(), cube_oracles[2]);
}

// 400 substeps take it onto the floor.
TEST_P(Validation, EachParticleGoesWhereADenseSolverTakesIt) {
  DenseSolver dense(device(), 3);
  Simulation sparse(device(), cube_scene());
  sparse.add(cube_body(3));
  dense.step(400);
  step(sparse, 400);
  EXPECT_GT(sparse.statistics().elastic_energy, 0.01 * sparse.statistics().kinetic_energy);
  const HostParticles particles(device(), sparse);
  const std::vector<glm::vec3> expected = dense.positions();
  for (int32_t id = 0; id < particles.view().count; ++id) {
    ASSERT_LT(glm::distance(particles.view().position(particles.place_of(id)), expected[id]), 1e-6);
  }
}

TEST_P(Validation, TheGridHoldsTheMassOfTheParticles) {
  for (const int dim : {2, 3}) {
    const auto simulation = make_mixed_scene(device(), dim);
    step(*simulation, 120);
    expect_within("grid mass", mass_of(download_grid(device(), simulation->grids().next)),
                  simulation->statistics().mass, 1e-5);
  }
}

TEST_P(Validation, FreeFallAcrossTheOrigin) {
  for (const int dim : {2, 3}) {
    const Scene scene{.dim = dim, .cell_width = 0.02, .dt = 5e-4, .materials = {{.young = 1e4}}};
    Simulation simulation(device(), scene);
    simulation.add(box_of(scene, {-0.03, 0.1, -0.03}, {0.03, 0.16, 0.03}));
    const double start = simulation.statistics().center_of_mass.y;
    constexpr int n = 600;
    step(simulation, n);
    EXPECT_LT(simulation.statistics().max.y, 0);
    expect_within("drop", start - simulation.statistics().center_of_mass.y,
                  9.81 * scene.dt * scene.dt * n * (n + 1) / 2, 1e-4);
  }
}

TEST_P(Validation, MomentaAreConstantWithoutForces) {
  for (const int dim : {2, 3}) {
    const Scene scene{
        .dim = dim, .cell_width = 0.02, .gravity = {}, .dt = 5e-4, .materials = {{.young = 2e4}}};
    Simulation simulation(device(), scene);
    Body body = box_of(scene, {-0.06, -0.04, -0.03}, {0.06, 0.04, 0.03}, {0.3, -0.2, 0.1});
    body.spin = dim == 2 ? glm::dvec3(0, 0, 9) : glm::dvec3(3, -2, 9);
    simulation.add(body);
    const ParticleStatistics before = simulation.statistics();
    step(simulation, 1000);
    const ParticleStatistics& after = simulation.statistics();
    const double linear =
        glm::distance(after.momentum, before.momentum) / glm::length(before.momentum);
    const double angular = glm::distance(after.angular_momentum, before.angular_momentum) /
                           glm::length(before.angular_momentum);
    fmt::print("drift: {:.2g} linear, {:.2g} angular\n", linear, angular);
    EXPECT_LT(linear, 1e-5);
    EXPECT_LT(angular, 1e-4);
  }
}

// The time between the first and third reversal of the first mode's velocity.
double bar_period(Device& device, bool fixed_end) {
  constexpr double length = 25;
  Scene scene{.dim = 2,
              .cell_width = length / 50,
              .gravity = {},
              .dt = 0.005,
              .materials = {{.density = 1, .young = 100, .poisson = 0}}};
  if (fixed_end) scene.colliders = {plane({0, 0, 0}, {1, 0, 0}, Boundary::stick)};
  const auto mode = [&](double x) {
    return fixed_end ? std::sin(pi * x / (2 * length)) : std::cos(pi * x / length);
  };
  Body bar = box_of(scene, {0, 0, 0}, {length, 1, 0});
  for (const glm::vec3 position : bar.positions)
    bar.velocities.emplace_back(0.01 * mode(position.x), 0, 0);
  Simulation simulation(device, scene);
  simulation.add(bar);

  constexpr int substeps = 20;
  std::vector<double> reversals;
  for (double before = 1; reversals.size() < 3 && simulation.clock().time < 20;) {
    step(simulation, substeps);
    const HostParticles particles(device, simulation);
    double now = 0;
    for (int32_t place = 0; place < particles.view().count; ++place) {
      now += particles.view().velocity(place).x * mode(particles.view().position(place).x);
    }
    if (now * before < 0)
      reversals.push_back(simulation.clock().time - substeps * scene.dt * now / (now - before));
    before = now;
  }
  return reversals.at(2) - reversals.at(0);
}

TEST_P(Validation, ABarRingsAtItsFirstMode) {
  expect_within("fixed-free period", bar_period(device(), true), 10, 0.01);
  expect_within("free-free period", bar_period(device(), false), 5, 0.002);
}

TEST_P(Validation, ABlockSlidesDownASlope) {
  for (const auto& [friction, distance] : {std::pair(0.0, 2.4525), std::pair(0.3, 1.17814)}) {
    const Scene scene{.dim = 2,
                      .cell_width = 0.025,
                      .gravity = 9.81 * glm::dvec3(std::sin(pi / 6), -std::cos(pi / 6), 0),
                      .materials = {{.young = 1e6}},
                      .colliders = {plane({0, 0, 0}, {0, 1, 0}, Boundary::friction, friction)}};
    Simulation simulation(device(), scene);
    simulation.add(box_of(scene, {-0.2, 0, 0}, {0.2, 0.2, 0}));
    step_seconds(simulation, 1);
    EXPECT_EQ(simulation.clock().time, 1);
    expect_within("slide", simulation.statistics().center_of_mass.x, distance, 0.01);
  }
}

// The fronts are Martin and Moyce's (1952), as others quote them.
TEST_P(Validation, ADamBreaksAsMeasured) {
  constexpr double width = 0.1;
  const Scene scene{.dim = 2,
                    .cell_width = width / 12,
                    .materials = {{.model = MaterialModel::fluid, .bulk = 2e5}},
                    .colliders = {plane({0, 0, 0}, {0, 1, 0}, Boundary::slip),
                                  plane({0, 0, 0}, {1, 0, 0}, Boundary::slip)}};
  Simulation simulation(device(), scene);
  simulation.add(box_of(scene, {0, 0, 0}, {width, 2 * width, 0}));
  for (const auto& [time, front] :
       {std::pair(1.19, 1.44), {1.98, 2.33}, {2.65, 3.22}, {3.33, 4.11}}) {
    step_seconds(simulation, time / std::sqrt(2 * 9.81 / width) - simulation.clock().time);
    expect_within("front", simulation.statistics().max.x / width, front, 0.15);
  }
}

// The run-out is Lube and others' (2005), as others quote it.
TEST_P(Validation, ASandColumnRunsOutAsMeasured) {
  constexpr double width = 0.1;
  for (const double aspect : {1.0, 2.0}) {
    const Scene scene{.dim = 2,
                      .cell_width = width / 12,
                      .materials = {{.model = MaterialModel::sand,
                                     .density = 1500,
                                     .young = 2e5,
                                     .friction_angle = 33}},
                      .colliders = {plane({0, 0, 0}, {0, 1, 0}, Boundary::stick),
                                    plane({0, 0, 0}, {1, 0, 0}, Boundary::slip)}};
    Simulation simulation(device(), scene);
    simulation.add(box_of(scene, {0, 0, 0}, {width, aspect * width, 0}));
    step_seconds(simulation, 0.7);
    EXPECT_LT(simulation.statistics().max_speed, 0.05);
    expect_within("run-out", simulation.statistics().max.x / width - 1, 1.2 * aspect, 0.25);
  }
}

RUN_ON_EACH_DEVICE(Validation);
RUN_ON_CUDA(SlowValidation);

}  // namespace
}  // namespace gridscope
