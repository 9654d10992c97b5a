#include "gpu/world/backdrop.hpp"

#include "gpu/world/lighting.hpp"
#include "gpu/world/looks.hpp"

namespace gridscope {
namespace {

glm::vec3 levels_of(Rgba color) { return unpacked(color) * 255.0F; }

}  // namespace

void paint_backdrop(Device& device, const Region& region, const Lens& lens, const Ground& ground,
                    const Scenery& scenery, float pen_width) {
  PaintBackdrop kernel{.region = region,
                       .pen_width = pen_width,
                       .sky_top = levels_of(scenery.sky_top),
                       .sky_bottom = levels_of(lens.flat ? scenery.sky_top : scenery.sky_bottom),
                       .floor = levels_of(lens.flat ? scenery.sky_top : scenery.floor)};
  kernel.line = glm::mix(kernel.floor, levels_of(scenery.floor_line), lens.flat ? 0.13F : 0.3F);
  const float height = ground.plane.height_of(lens.eye);
  if (ground.plane.exists() && height != 0) {
    constexpr float step = 1024;
    const auto affine = [&](const auto& of) {
      return Affine::through(of(lens.ray(0, 0)), of(lens.ray(step, 0)), of(lens.ray(0, step)),
                             step);
    };
    // One over the depth of the floor, in units of the eye's height.
    const auto nearness = [&](const Ray& ray) {
      return glm::dot(ray.direction, ground.plane.normal) * (height > 0 ? -1 : 1);
    };
    const auto along = [&](glm::vec3 axis) {
      return affine([&](const Ray& ray) {
        return glm::dot(
            (ray.origin - ground.crossing) * nearness(ray) + ray.direction * std::abs(height),
            axis);
      });
    };
    kernel.nearness = affine(nearness);
    kernel.u = along(ground.u);
    kernel.v = along(ground.v);
    kernel.center_u = glm::dot(ground.center - ground.crossing, ground.u);
    kernel.center_v = glm::dot(ground.center - ground.crossing, ground.v);
    kernel.fade_u = 0.5F / (ground.radius * glm::length(ground.u));
    kernel.fade_v = 0.5F / (ground.radius * glm::length(ground.v));
    kernel.presence = height > 0 ? 1 : 0.35F;
  }
  for_each(device, int64_t{kernel.runs_per_row()} * region.height, kernel);
}

}  // namespace gridscope
