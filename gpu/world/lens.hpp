// The mapping between the world and a picture's pixels, in perspective or flat.
#pragma once

#include "gpu/picture/camera.hpp"
#include "gpu/world/geometry.hpp"

namespace gridscope {

// A linear function of the pixel.
struct Affine {
  float first = 0;
  float across = 0;
  float down = 0;

  // From its values at the pixels (0, 0), (step, 0) and (0, step).
  GS_HD static Affine through(float first, float right, float below, float step) {
    return {first, (right - first) / step, (below - first) / step};
  }
  GS_HD float at(float x, float y) const { return first + across * x + down * y; }
};

// Plain data, so kernels take it by value. The centre of pixel i is i + 0.5.
struct Lens {
  glm::vec3 eye{0};
  glm::vec3 right{1, 0, 0};
  glm::vec3 down{0, -1, 0};
  glm::vec3 forward{0, 0, -1};
  bool flat = false;
  float focal = 1;     // pixels per metre, at a depth of 1 m unless flat
  float center_x = 0;  // the pixel that `forward` points at
  float center_y = 0;
  float nearest = 0;  // nothing at a smaller depth is drawn

  // Neither camera may be fitted. A flat camera's cells are metres, and its y points up.
  static Lens in_orbit(const OrbitCamera& camera, int width, int height);
  static Lens over_plane(const FlatCamera& camera, float altitude, int width, int height);
  // Parallel rays that go along `direction` and cover `stage` with a square of `side` pixels.
  static Lens from_light(glm::vec3 direction, const Bounds& stage, int side);

  Lens magnified(float factor) const;
  // For a picture whose first pixel is (x, y) of this one.
  Lens cropped_at(int x, int y) const;

  GS_HD float depth_of(glm::vec3 point) const { return glm::dot(point - eye, forward); }
  GS_HD float pixels_per_metre(float depth) const { return flat ? focal : focal / depth; }

  // Pixel x, pixel y and depth.
  GS_HD glm::vec3 project(glm::vec3 point) const {
    const float depth = depth_of(point);
    const float scale = pixels_per_metre(depth);
    return {center_x + glm::dot(point - eye, right) * scale,
            center_y + glm::dot(point - eye, down) * scale, depth};
  }

  GS_HD Ray ray(float pixel_x, float pixel_y) const {
    const glm::vec3 aside =
        (right * (pixel_x - center_x) + down * (pixel_y - center_y)) * (1 / focal);
    return flat ? Ray{eye + aside, forward} : Ray{eye, forward + aside};
  }

  // Shortens a segment to the part that is not too near; false if there is none.
  GS_HD bool clip(Segment& segment) const {
    const float from = depth_of(segment.from) - nearest;
    const float to = depth_of(segment.to) - nearest;
    if (from < 0 && to < 0) return false;
    if (from >= 0 && to >= 0) return true;
    (from < 0 ? segment.from : segment.to) = glm::mix(segment.from, segment.to, from / (from - to));
    return true;
  }
};

// A fitted camera, placed so that the stage fills the picture. Any other comes back as it is.
OrbitCamera settled(const OrbitCamera& camera, const Bounds& stage, int width, int height);
FlatCamera settled(const FlatCamera& camera, const Bounds& stage, int width, int height);

}  // namespace gridscope
