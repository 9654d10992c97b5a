// Small simulations, and pictures of them on the host.
#pragma once

#include "gpu/mpm/shown_world.hpp"
#include "gpu/mpm/simulation.hpp"
#include "gpu/world/world_painter.hpp"
#include "tests/support/each_device.hpp"

namespace gridscope {

class WorldFixture : public OnEachDevice {
 protected:
  static constexpr int width = 200;
  static constexpr int height = 150;
  static constexpr double cell = 0.125;

  // A body of 8 cells a side about the origin, after one substep without gravity.
  void simulate(int dim, std::vector<Collider> colliders = {}, glm::dvec3 velocity = {}) {
    simulation.emplace(device(), Scene{.dim = dim,
                                       .cell_width = cell,
                                       .gravity = {},
                                       .dt = 1e-3,
                                       .materials = {{.name = "jelly", .young = 1e3}},
                                       .colliders = std::move(colliders)});
    const glm::dvec3 half(0.5, 0.5, dim == 3 ? 0.5 : 0);
    const Lattice lattice{dim, -half, half, cell / 2};
    simulation->add({.particle_volume = lattice.point_volume(),
                     .positions = lattice.points(),
                     .velocity = velocity});
    step(1);
  }

  void step(int substeps) {
    simulation->step_substeps(substeps, progress);
    look_at(world_of(*simulation));
  }

  void look_at(const World& seen, const OrbitCamera& orbit = {}) {
    world = seen;
    shot.lens = lens_of(world, {}, orbit, width, height);
  }

  void paint() {
    const Picture picture{device().allocate(int64_t{sizeof(Pixel)} * width * height), width,
                          height};
    colors = painter.paint(device(), world, shot, Region::whole(picture.view()));
    pixels = device().download_vector(picture.view().pixels, picture.view().count());
  }

  glm::ivec2 pixel_of(glm::vec3 point) const { return shot.lens.project(point); }
  Pixel at(glm::vec3 point) const {
    return pixels.at(pixel_of(point).y * width + pixel_of(point).x);
  }
  WorldPick pick(glm::vec3 point) {
    return painter.pick(device(), world, shot, pixel_of(point).x, pixel_of(point).y);
  }

  static int distance(Rgba a, Rgba b) {
    const glm::vec3 apart = glm::abs(unpacked(a) - unpacked(b)) * 255.0F;
    return static_cast<int>(std::lround(std::max({apart.x, apart.y, apart.z})));
  }
  int64_t count_near(Rgba color, int within) const {
    return std::ranges::count_if(
        pixels, [&](Pixel pixel) { return distance(pixel.color, color) <= within; });
  }

  Progress progress;
  std::optional<Simulation> simulation;
  World world;
  WorldShot shot;
  WorldPainter painter;
  WorldColors colors;
  std::vector<Pixel> pixels;
};

}  // namespace gridscope
