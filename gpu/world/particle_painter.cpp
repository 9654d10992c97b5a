#include "gpu/world/particle_painter.hpp"

#include "gpu/world/collider_painter.hpp"

namespace gridscope {

void ParticlePainter::draw(Device& device, const Canvas& canvas, const ParticleLook& look,
                           const BlockGrid& grid, const Plane& cut) {
  using enum SplatParticles::Pass;
  const int64_t count = look.particles.count;
  SplatParticles splat{canvas, look, grid, cut};
  const auto run = [&](SplatParticles::Pass pass) {
    splat.pass = pass;
    splat.threads = pass == find_front ? 1 : std::min(threads_per_shape(device, count), 32);
    for_each(device, count * splat.threads, splat);
  };
  if (grid.dim == 2 || canvas.count() == 1) return run(all);

  CanvasTiles tiles{.columns = static_cast<int>(divide_up(canvas.width, CanvasTiles::side)),
                    .rows = static_cast<int>(divide_up(canvas.height, CanvasTiles::side))};
  tiles.words = tiles_.blank(device, 2 * tiles.count());
  splat.fronts = splat.farthest = tiles;
  splat.farthest.words += tiles.count();
  run(find_front);
  run(front);
  for_each(device, tiles.count(), FindFarthest{canvas, splat.farthest}, 256);
  run(rest);
}

}  // namespace gridscope
