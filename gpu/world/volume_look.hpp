// What the rays through a volume leave for the shader: hits on surfaces, and a layer of fog.
#pragma once

#include "gpu/world/lighting.hpp"
#include "gpu/world/region.hpp"

namespace gridscope {

// The index of a Sighting of a surface or a voxel: a normal of 8 bits an axis, and a shade.
struct VolumeHit {
  // A surface's shade is the side that is seen. A voxel's is its place on the colour scale.
  enum Shade : uint32_t { above, below, top_of_scale = 252, nan, plus_infinity, minus_infinity };
  uint32_t bits = 0;

  GS_HD static VolumeHit of(glm::vec3 normal, uint32_t shade) {
    const glm::uvec3 axes(normal * 127.0F + 128.5F);
    return {axes.x | axes.y << 8 | axes.z << 16 | shade << 24};
  }
  GS_HD glm::vec3 normal() const {
    return (glm::vec3(bits & 255, bits >> 8 & 255, bits >> 16 & 255) - 128.0F) / 127.0F;
  }
  GS_HD uint32_t shade() const { return bits >> 24; }

  GS_HD Rgba color(const ColorScale& scale) const {
    if (shade() <= top_of_scale)
      return scale.color_at(static_cast<float>(shade()) / float{top_of_scale});
    return scale(shade() == nan ? NAN : shade() == plus_infinity ? INFINITY : -INFINITY);
  }
};

// Colours that are multiplied by their alpha, each with the depth at which it is half gathered.
struct FogLayer {
  PictureView picture;  // no pixels for no fog
  int pixels_per_ray = 1;

  GS_HD Pixel at(int x, int y) const {
    if (picture.pixels == nullptr) return {};
    if (pixels_per_ray == 1) return ray_at(x, y);
    const glm::vec2 place =
        glm::max((glm::vec2(x, y) + 0.5F) / static_cast<float>(pixels_per_ray) - 0.5F, 0.0F);
    const glm::ivec2 low(place);
    const std::array corners{ray_at(low.x, low.y), ray_at(low.x + 1, low.y),
                             ray_at(low.x, low.y + 1), ray_at(low.x + 1, low.y + 1)};
    if ((corners[0].color | corners[1].color | corners[2].color | corners[3].color) == 0) return {};
    const glm::vec2 along = place - glm::vec2(low);
    return {mix(mix(corners[0].color, corners[1].color, along.x),
                mix(corners[2].color, corners[3].color, along.x), along.y),
            corners[0].depth};
  }

  GS_HD static glm::vec3 over(Rgba fog, glm::vec3 under) {
    return unpacked(fog) + under * (1 - static_cast<float>(channel_of(fog, 3)) / 255);
  }

 private:
  GS_HD Pixel ray_at(int x, int y) const {
    return picture.pixels[int64_t{std::min(y, picture.height - 1)} * picture.width +
                          std::min(x, picture.width - 1)];
  }
};

// For each row of the region.
struct EnlargePicture {
  PictureView small;
  int factor;
  Region region;

  GS_HD void operator()(int64_t y) const {
    const Pixel* from = small.pixels + y / factor * small.width;
    for (int x = 0; x < region.width; x += factor, ++from) {
      for (int i = x; i < std::min(x + factor, region.width); ++i)
        region.at(i, static_cast<int>(y)) = *from;
    }
  }
};

}  // namespace gridscope
