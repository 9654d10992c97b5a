// Draws particles as spheres. Of a solid body nearly all are hidden, and those cost next to
// nothing: the front ones are drawn first, and the rest only where they might still show.
#pragma once

#include "gpu/world/particle_kernels.hpp"
#include "gpu/world/scratch.hpp"

namespace gridscope {

class ParticlePainter {
 public:
  // Call it before drawing. It does nothing if `version` is as before, and not empty.
  void measure(Device& device, const ParticleView& particles, const std::string& version);
  // Leaves out what lies in front of `cut`.
  void draw(Device& device, const Canvas& canvas, const ParticleLook& look, const Plane& cut);

 private:
  std::string version_;
  Scratch<GroupExtent> extent_memory_;
  GroupExtent* extents_ = nullptr;
  Scratch<GroupState> states_;
  Scratch<uint64_t> tiles_;
};

}  // namespace gridscope
