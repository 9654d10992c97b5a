#include "gpu/world/particle_painter.hpp"

#include "gpu/world/collider_painter.hpp"

namespace gridscope {

void ParticlePainter::measure(Device& device, const ParticleView& particles,
                              const std::string& version) {
  if (particles.count == 0 || (!version.empty() && version == version_)) return;
  const int64_t groups = divide_up(particles.count, particle_group_size);
  version_.clear();
  extents_ = extent_memory_.reserve(device, groups);
  for_each(device, groups, MeasureGroups{particles, extents_});
  version_ = version;
}

void ParticlePainter::draw(Device& device, const Canvas& canvas, const ParticleLook& look,
                           const Plane& cut) {
  const int64_t count = look.particles.count;
  SplatParticles splat{canvas, look.particles, look.size, cut};
  const auto run = [&](SplatParticles::Pass pass) {
    splat.pass = pass;
    splat.threads = pass == SplatParticles::Pass::find_front
                        ? 1
                        : std::min(threads_per_shape(device, count), 32);
    for_each(device, count * splat.threads, splat);
  };
  if (look.size.dim == 2) return run(SplatParticles::Pass::all);

  const int64_t groups = divide_up(count, particle_group_size);
  SortGroups sort{canvas,
                  look.size,
                  cut,
                  extents_,
                  states_.reserve(device, groups),
                  CoarseTiles::over(canvas),
                  FineTiles::over(canvas)};
  const int64_t tiles = sort.farthest.count();
  sort.farthest.words = tiles_.blank(device, 2 * tiles + sort.fronts.count());
  sort.fronts.words = sort.farthest.words + 2 * tiles;
  splat.states = sort.states;
  splat.fronts = splat.farthest = sort.farthest;
  splat.fronts.words += tiles;
  const auto run_on_groups = [&](SortGroups::Pass pass) {
    sort.pass = pass;
    for_each(device, groups, sort);
  };
  run_on_groups(SortGroups::Pass::find_front);
  run_on_groups(SortGroups::Pass::mark_front);
  run(SplatParticles::Pass::find_front);
  run(SplatParticles::Pass::front);
  for_each(device, tiles, FindFarthest{canvas, splat.farthest}, 256);
  run_on_groups(SortGroups::Pass::drop_hidden);
  run(SplatParticles::Pass::rest);
}

}  // namespace gridscope
