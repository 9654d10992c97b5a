// Colliders: what nodes learn of each shape, what boundaries do, and that moving ones are followed.
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "gpu/mpm/mesh_fill.hpp"
#include "tests/gpu/mpm/scenes.hpp"

namespace gridscope {
namespace {

using Colliders = OnEachDevice;
using Distance = std::function<double(glm::dvec3)>;

constexpr double cell = 0.02;

Scene scene_with(int dim, const Collider& collider) {
  return {.dim = dim,
          .cell_width = cell,
          .gravity = {},
          .dt = 5e-4,
          .materials = {{.young = 2e4}},
          .colliders = {collider}};
}

std::shared_ptr<const TriangleMesh> cube_mesh(float half) {
  TriangleMesh mesh;
  for (int i = 0; i < 8; ++i) {
    mesh.vertices.push_back(half * (2.0F * glm::vec3(i & 1, i >> 1 & 1, i >> 2) - 1.0F));
  }
  for (const auto& [a, b, c, d] : {std::array{0, 2, 3, 1},
                                   {4, 5, 7, 6},
                                   {0, 1, 5, 4},
                                   {2, 6, 7, 3},
                                   {0, 4, 6, 2},
                                   {1, 3, 7, 5}}) {
    mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
  }
  return std::make_shared<const TriangleMesh>(std::move(mesh));
}

double cube_distance(glm::dvec3 point, double half) {
  const glm::dvec3 beyond = glm::abs(point) - half;
  const double deepest = std::max({beyond.x, beyond.y, beyond.z});
  return deepest < 0 ? deepest : glm::length(glm::max(beyond, 0.0));
}

void expect_node(const NodeProjection& node, glm::dvec3 position, const Distance& distance) {
  const double expected = distance(position);
  if (expected > projection_reach_cells * cell) {
    ASSERT_EQ(node.projection_status, ProjectionStatus::too_far);
    return;
  }
  const glm::dvec3 away = node.projection_scaled_dir;
  ASSERT_EQ(node.projection_status,
            expected < 0 ? ProjectionStatus::inside : ProjectionStatus::outside);
  ASSERT_NEAR(distance(position - away), 0, 1e-6);
  ASSERT_NEAR(glm::dot(away, glm::dvec3(node.collision_normal)), expected, 1e-6);
  ASSERT_NEAR(glm::length(node.collision_normal), 1, 1e-5);
}

void expect_projections(Device& device, const Simulation& simulation, const Distance& distance) {
  std::map<ProjectionStatus, int> counts;
  for (const auto& [key, block] : download_grid(device, simulation.grids().next)) {
    for (int i = 0; i < std::ssize(block.projection); ++i) {
      const glm::dvec3 position = glm::dvec3(node_of_block(block_of_key(key), i)) * cell;
      ASSERT_NO_FATAL_FAILURE(expect_node(block.projection[i], position, distance));
      ++counts[block.projection[i].projection_status];
    }
  }
  EXPECT_EQ(counts.size(), 3);
}

void expect_shape(Device& device, int dim, const Collider& collider, const Distance& distance) {
  SCOPED_TRACE(fmt::format("shape {} in {}D", static_cast<int>(collider.shape), dim));
  const Scene scene = scene_with(dim, collider);
  Simulation simulation(device, scene);
  simulation.add(box_of(scene, glm::dvec3(-0.06), glm::dvec3(0.06)));
  step(simulation, 2);
  expect_projections(device, simulation, distance);
}

TEST_P(Colliders, NodesKnowTheirDistanceToEveryShape) {
  using enum ColliderShape;
  const auto cube = [](glm::dvec3 point) { return cube_distance(point, 0.051); };
  const auto slope = [](glm::dvec3 point) { return 0.8 * (point.y - 0.003) - 0.6 * point.x; };
  const auto ramp = std::make_shared<const HeightField>(HeightField{3, 1, {-0.75, 0, 0.75}});
  for (const int dim : {2, 3}) {
    expect_shape(device(), dim, {.position = {0, 0.003, 0}, .normal = {-0.6, 0.8, 0}}, slope);
    expect_shape(device(), dim, {.shape = box, .size = glm::dvec3(0.102)}, cube);
    expect_shape(device(), dim, {.shape = sphere, .radius = 0.051},
                 [](glm::dvec3 point) { return glm::length(point) - 0.051; });
    expect_shape(device(), dim,
                 {.shape = height_field,
                  .position = {-1, 0.003, 0},
                  .size = {2, 0, 0},
                  .height_field = ramp},
                 slope);
  }
  expect_shape(device(), 3, {.shape = mesh, .mesh = cube_mesh(0.051F)}, cube);
  constexpr double h = 0.051;
  const TriangleMesh square =
      extrude_polyline({{-h, h, 0}, {h, h, 0}, {h, -h, 0}, {-h, -h, 0}, {-h, h, 0}});
  expect_shape(device(), 2, {.shape = mesh, .mesh = std::make_shared<const TriangleMesh>(square)},
               cube);
}

TEST_P(Colliders, AHeightFieldSlopesAlongZToo) {
  const auto field = std::make_shared<const HeightField>(HeightField{2, 2, {-1, -1, 1, 1}});
  expect_shape(device(), 3,
               {.shape = ColliderShape::height_field,
                .position = {-1, 0.003, -1},
                .size = {2, 0, 2},
                .height_field = field},
               [](glm::dvec3 point) { return (point.y - 0.003 - point.z) / std::sqrt(2); });
}

// A body that lies wholly inside a collider has only nodes that the boundary acts on.
TEST_P(Colliders, BoundariesActOnTheVelocityRelativeToTheCollider) {
  struct Case {
    Boundary boundary;
    glm::dvec3 before;
    glm::dvec3 after;
  };
  using enum Boundary;
  const glm::dvec3 own(0.25, 0.5, 0);
  for (const Case& each : {Case{stick, {1, 2, 0}, {0, 0, 0}},
                           {slip, {1, 2, 0}, {1, 0, 0}},
                           {slip, {1, -2, 0}, {1, 0, 0}},
                           {friction, {1, 2, 0}, {1, 2, 0}},
                           {friction, {1, -2, 0}, {0.4, 0, 0}},
                           {friction, {1, -4, 0}, {0, 0, 0}}}) {
    Collider floor = plane({0, 1, 0}, {0, 1, 0}, each.boundary, 0.3);
    floor.velocity = own;
    const Scene scene = scene_with(2, floor);
    Simulation simulation(device(), scene);
    simulation.add(box_of(scene, {0, 0, 0}, {0.04, 0.04, 0}, own + each.before));
    step(simulation, 1);
    const ParticleStatistics& sums = simulation.statistics();
    EXPECT_LT(glm::distance(sums.momentum / sums.mass, own + each.after), 1e-5);
  }
}

TEST_P(Colliders, AMovingOneIsProjectedAgainAndPushesMatterAlong) {
  const Collider ball{.shape = ColliderShape::sphere,
                      .position = {-0.1, 0, 0},
                      .velocity = {0.5, 0, 0},
                      .radius = 0.051};
  const Scene scene = scene_with(2, ball);
  Simulation simulation(device(), scene);
  simulation.add(box_of(scene, glm::dvec3(-0.04), glm::dvec3(0.04)));
  step(simulation, 600);
  const glm::dvec3 centre = ball.position_at(599 * scene.dt);
  expect_projections(device(), simulation,
                     [&](glm::dvec3 point) { return glm::distance(point, centre) - 0.051; });
  EXPECT_GT(simulation.statistics().center_of_mass.x, centre.x + 0.051);
}

TEST_P(Colliders, AnEditReachesNodesThatHadCachedTheOldOne) {
  Scene scene = scene_with(2, plane({0, -0.051, 0}, {0, 1, 0}, Boundary::slip));
  Simulation simulation(device(), scene);
  simulation.add(box_of(scene, glm::dvec3(-0.04), glm::dvec3(0.04)));
  // The edit comes at each stage of a substep in turn.
  for (int stage = 0; stage < stage_count; ++stage) {
    step_kernels(simulation, stage);
    const double height = scene.colliders.front().position.y += 0.004;
    simulation.set_scene(scene);
    step(simulation, 2);
    expect_projections(device(), simulation, [&](glm::dvec3 point) { return point.y - height; });
  }
}

TEST_P(Colliders, WaterDoesNotLeakThroughACorner) {
  const Scene scene{.dim = 2,
                    .cell_width = cell,
                    .gravity = {-7, -7, 0},
                    .materials = {{.model = MaterialModel::fluid, .bulk = 2e4}},
                    .colliders = {plane({0, 0, 0}, {0, 1, 0}, Boundary::slip),
                                  plane({0, 0, 0}, {1, 0, 0}, Boundary::slip)}};
  Simulation simulation(device(), scene);
  simulation.add(box_of(scene, {0, 0, 0}, {0.1, 0.1, 0}));
  step_seconds(simulation, 1);
  EXPECT_GT(std::min(simulation.statistics().min.x, simulation.statistics().min.y), -cell);
}

RUN_ON_EACH_DEVICE(Colliders);

}  // namespace
}  // namespace gridscope
