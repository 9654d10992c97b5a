// How a surface is lit: one lamp with soft shadows, and the sky.
#pragma once

#include "gpu/matter/stencil.hpp"
#include "gpu/world/canvas.hpp"

namespace gridscope {

// sRGB, from 0 to 1.
GS_HD inline glm::vec3 unpacked(Rgba color) {
  return glm::vec3(channel_of(color, 0), channel_of(color, 1), channel_of(color, 2)) * (1 / 255.0F);
}

GS_HD inline Rgba packed(glm::vec3 color) {
  const glm::ivec3 bytes(glm::clamp(color, 0.0F, 1.0F) * 255.0F + 0.5F);
  return rgba(bytes.x, bytes.y, bytes.z);
}

struct Lighting {
  glm::vec3 toward_lamp{0, 1, 0};
  glm::vec3 halfway{0, 1, 0};  // between the lamp and the eye
  Canvas shadows;              // what the lamp sees; no words if there are no shadows

  // The share of the lamp's light that reaches a point. It sinks a little way into a body, which
  // shades a heap of particles as the one surface that they form.
  GS_HD float exposure(glm::vec3 point) const {
    if (shadows.words == nullptr) return 1;
    const glm::vec3 seen = shadows.lens.project(point);
    if (!(seen.x >= 1 && seen.y >= 1 && seen.x < shadows.width - 1 &&
          seen.y < shadows.height - 1)) {
      return 1;
    }
    const int x = static_cast<int>(seen.x);
    const int y = static_cast<int>(seen.y);
    uint64_t all = blank_word;
    for (int i = 0; i < 9; ++i) all &= shadows.at(x + i % 3 - 1, y + i / 3 - 1);
    if (all == blank_word) return 1;
    float hidden = 0;
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 3; ++i) {
        const Sighting blocker{shadows.at(x + i - 1, y + j - 1)};
        if (blocker.word == blank_word) continue;
        const float texels_behind = (seen.z - blocker.depth()) * shadows.lens.focal;
        hidden += spline_weight(i, seen.x - x - 0.5F) * spline_weight(j, seen.y - y - 0.5F) *
                  ramp(0.8F, 6, texels_behind);
      }
    }
    return 1 - hidden;
  }

  GS_HD glm::vec3 lit(Rgba color, glm::vec3 point, glm::vec3 normal, float gloss) const {
    const float lamp = exposure(point);
    const float facing = std::max(0.0F, glm::dot(normal, toward_lamp) * 0.8F + 0.2F);
    float glint = std::max(0.0F, glm::dot(normal, halfway));
    for (int i = 0; i < 5; ++i) glint *= glint;
    const glm::vec3 light = glm::vec3(0.25F, 0.28F, 0.35F) * (1 + 0.45F * normal.y) +
                            glm::vec3(1.0F, 0.94F, 0.84F) * (facing * lamp);
    // Squares stand in for linear light.
    const glm::vec3 own = unpacked(color);
    const glm::vec3 sum = own * own * light + gloss * glint * lamp;
    return {std::sqrt(sum.x), std::sqrt(sum.y), std::sqrt(sum.z)};
  }
};

}  // namespace gridscope
