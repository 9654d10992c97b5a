#include "gpu/world/lens.hpp"

#include <glm/trigonometric.hpp>

namespace gridscope {
namespace {

constexpr float focal_in_heights = 1.75F;  // 32° from top to bottom
constexpr float filled = 0.9F;             // of the picture, by a fitted stage

Lens looking_along(glm::vec3 forward) {
  const glm::vec3 right = glm::normalize(glm::cross(forward, glm::vec3(0, 1, 0)));
  return {.right = right, .down = glm::cross(forward, right), .forward = forward};
}

}  // namespace

Lens Lens::in_orbit(const OrbitCamera& camera, int width, int height) {
  const double yaw = glm::radians(camera.yaw_degrees);
  const double pitch = glm::radians(std::clamp(camera.pitch_degrees, -89.9, 89.9));
  const glm::dvec3 outward(std::sin(yaw) * std::cos(pitch), std::sin(pitch),
                           std::cos(yaw) * std::cos(pitch));
  const glm::dvec3 target(camera.target[0], camera.target[1], camera.target[2]);
  Lens lens = looking_along(-outward);
  lens.eye = target + outward * camera.distance;
  lens.focal = focal_in_heights * height;
  lens.center_x = width / 2.0F;
  lens.center_y = height / 2.0F;
  lens.nearest = camera.distance / 20;
  return lens;
}

Lens Lens::over_plane(const FlatCamera& camera, float altitude, int width, int height) {
  return {.eye = {camera.center_x, camera.center_y, altitude},
          .flat = true,
          .focal = static_cast<float>(camera.zoom),
          .center_x = width / 2.0F,
          .center_y = height / 2.0F};
}

Lens Lens::from_light(glm::vec3 direction, const Bounds& stage, int side) {
  Lens lens = looking_along(direction);
  lens.eye = stage.center() - direction * (2 * stage.radius());
  lens.flat = true;
  lens.focal = side / (2 * stage.radius());
  lens.center_x = lens.center_y = side / 2.0F;
  return lens;
}

Lens Lens::magnified(float factor) const {
  Lens lens = *this;
  lens.focal *= factor;
  lens.center_x *= factor;
  lens.center_y *= factor;
  return lens;
}

Lens Lens::cropped_at(int x, int y) const {
  Lens lens = *this;
  lens.center_x -= x;
  lens.center_y -= y;
  return lens;
}

OrbitCamera settled(const OrbitCamera& camera, const Bounds& stage, int width, int height) {
  if (!camera.fitted) return camera;
  const Lens lens = Lens::in_orbit(camera, width, height);
  // Seen from above, the near bottom corner reaches furthest out; and matter settles downwards.
  const glm::vec3 target = stage.center() - glm::vec3(0, 0.13F * stage.size().y, 0);
  float distance = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::vec3 arm = stage.corner(corner) - target;
    const float aside = std::max(std::abs(glm::dot(arm, lens.right)) / width,
                                 std::abs(glm::dot(arm, lens.down)) / height);
    distance = std::max(distance, 2 * aside * lens.focal - glm::dot(arm, lens.forward));
  }
  OrbitCamera placed = camera;
  placed.fitted = false;
  placed.target = {target.x, target.y, target.z};
  placed.distance = distance;
  return placed;
}

FlatCamera settled(const FlatCamera& camera, const Bounds& stage, int width, int height) {
  FlatCamera placed{.fitted = false,
                    .center_x = camera.center_x,
                    .center_y = camera.center_y,
                    .zoom = camera.zoom};
  if (camera.fitted || camera.centered) {
    placed.center_x = stage.center().x;
    placed.center_y = stage.center().y;
  }
  if (camera.fitted || camera.zoom == 0) {
    placed.zoom = filled * std::min(width / stage.size().x, height / stage.size().y);
  }
  return placed;
}

}  // namespace gridscope
