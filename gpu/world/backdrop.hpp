// What lies behind everything: the sky, and a floor or a lattice ruled at the size of blocks.
#pragma once

#include "gpu/world/lens.hpp"
#include "gpu/world/region.hpp"

namespace gridscope {

struct Scenery;

struct Ground {
  Plane plane;     // none for the sky alone
  glm::vec3 u{0};  // along it, in lines per metre
  glm::vec3 v{0};
  glm::vec3 crossing{0};  // a point on two of its lines
  glm::vec3 center{0};
  float radius = infinitely_far;  // it fades out around the centre
};

void paint_backdrop(Device& device, const Region& region, const Lens& lens, const Ground& ground,
                    const Scenery& scenery, float pen_width);

// For each run of pixels. It has no branches, so that a CPU paints a run at once. The alpha of each
// pixel says how much of it is floor, and so how far a shadow darkens it.
struct PaintBackdrop {
  static constexpr int run = 4;

  Region region;
  // A pixel sees the floor at (u, v) / nearness, in lines from a crossing; where nearness is not
  // positive, it sees the sky.
  Affine nearness, u, v;
  float center_u = 0;  // the floor fades with the distance from here
  float center_v = 0;
  float fade_u = 0;
  float fade_v = 0;
  float presence = 0;  // at the centre
  float pen_width = 1;
  glm::vec3 sky_top, sky_bottom, floor, line;  // sRGB, from 0 to 255

  GS_HD int runs_per_row() const { return (region.width + run - 1) / run; }

  GS_HD void operator()(int64_t i) const {
    const int y = static_cast<int32_t>(i) / runs_per_row();
    const int left = (static_cast<int32_t>(i) - y * runs_per_row()) * run;
    const glm::vec3 sky = glm::mix(sky_top, sky_bottom, static_cast<float>(y) / region.height);
    std::array<Rgba, run> colors;
#ifndef __CUDACC__
#pragma GCC unroll 1  // unrolled first, the loop would not be vectorised
#endif
    for (int k = 0; k < run; ++k) colors[k] = color_at(left + k, y, sky);
    for (int k = 0; k < run && left + k < region.width; ++k) region.at(left + k, y) = {colors[k]};
  }

 private:
  // std::max would be a branch.
  GS_HD static float positive(float value) { return 0.5F * (value + std::abs(value)); }
  GS_HD static float most(float a, float b) { return a + positive(b - a); }

  // How much of the pixel a line covers, where lines stand at whole values of `at`.
  GS_HD float ruled(const Affine& axis, float at, float depth) const {
    const float footprint = pen_width * depth *
                            most(std::abs(axis.across - at * nearness.across),
                                 std::abs(axis.down - at * nearness.down));
    const float shifted = std::abs(at) - positive(std::abs(at) - 1e6F) + 0.5F;
    const float away = std::abs(shifted - static_cast<float>(static_cast<int>(shifted)) - 0.5F);
    return positive(1 - away / (footprint + 1e-9F)) * positive(1 - 3.5F * footprint);
  }

  GS_HD Rgba color_at(int x, int y, glm::vec3 sky) const {
    const float px = x + 0.5F;
    const float py = y + 0.5F;
    const float near = nearness.at(px, py);
    const float depth = 1 / (positive(near) + 1e-6F);
    const float at_u = u.at(px, py) * depth;
    const float at_v = v.at(px, py) * depth;
    const float lines = most(ruled(u, at_u, depth), ruled(v, at_v, depth));
    const float away_u = (at_u - center_u) * fade_u;
    const float away_v = (at_v - center_v) * fade_v;
    const float falloff = 1 / (1 + away_u * away_u + away_v * away_v);
    const float share = presence * falloff * falloff * positive(near) * depth;
    // Under half a level: it breaks up the bands in dark gradients and leaves flat colours alone.
    const float dither = static_cast<float>(((x ^ y) & 1) * 2 + (y & 1)) * 0.25F + 0.125F;
    const auto channel = [&](float of_sky, float of_floor, float of_line) {
      return static_cast<int>(of_sky + share * (of_floor + lines * (of_line - of_floor) - of_sky) +
                              dither);
    };
    return rgba(channel(sky.x, floor.x, line.x), channel(sky.y, floor.y, line.y),
                channel(sky.z, floor.z, line.z), static_cast<int>(share * 255));
  }
};

}  // namespace gridscope
