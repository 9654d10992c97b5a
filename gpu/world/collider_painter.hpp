// Keeps the outlines of a scene's colliders on the device, and draws them.
#pragma once

#include <span>

#include "gpu/world/canvas.hpp"
#include "gpu/world/collider_outline.hpp"
#include "gpu/world/scratch.hpp"

namespace gridscope {

// How many threads share each of `shapes` shapes, so that a card has work for all of its own.
int threads_per_shape(const Device& device, int64_t shapes, int least = 1);

class ColliderPainter {
 public:
  // Planes are drawn as far as `reach`; the floor is left to the backdrop.
  void update(Device& device, const Scene& scene, double time, const Bounds& reach);
  void draw_facets(Device& device, const Canvas& canvas, const Plane& cut) const;
  void draw_lines(Device& device, const LineCanvas& canvas, const Pen& pen) const;

 private:
  struct Drawing {
    Collider collider;
    glm::vec3 origin{0};
    Scratch<Facet> facet_memory;
    Scratch<Stroke> stroke_memory;
    std::span<const Facet> facets;
    std::span<const Stroke> strokes;
  };
  std::vector<Drawing> drawings_;
  int dim_ = 0;
  float cell_width_ = 1;
};

}  // namespace gridscope
