// 8-bit sRGB colours, packed as OpenGL and ImGui pack them: red in the lowest byte.
#pragma once

#include <algorithm>

#include "gpu/core/host_device.hpp"

namespace gridscope {

using Rgba = uint32_t;

GS_HD constexpr Rgba rgba(uint32_t red, uint32_t green, uint32_t blue, uint32_t alpha = 255) {
  return red | green << 8 | blue << 16 | alpha << 24;
}

// From the usual spelling, 0xRRGGBB.
GS_HD constexpr Rgba rgb(uint32_t hex) { return rgba(hex >> 16, hex >> 8 & 255, hex & 255); }

GS_HD constexpr uint32_t channel_of(Rgba color, int channel) { return color >> 8 * channel & 255; }

GS_HD constexpr Rgba with_alpha(Rgba color, uint32_t alpha) {
  return (color & 0xFFFFFF) | alpha << 24;
}

// `amount` runs from 0, all `from`, to 1, all `to`.
GS_HD constexpr Rgba mix(Rgba from, Rgba to, float amount) {
  const auto weight = static_cast<uint32_t>(std::clamp(amount, 0.0F, 1.0F) * 256);
  Rgba mixed = 0;
  for (int i = 0; i < 4; ++i) {
    mixed |=
        (channel_of(from, i) * (256 - weight) + channel_of(to, i) * weight + 128) >> 8 << 8 * i;
  }
  return mixed;
}

// Black or white, whichever reads better on `background`.
GS_HD constexpr Rgba ink_on(Rgba background) {
  const uint32_t luma = 77 * channel_of(background, 0) + 150 * channel_of(background, 1) +
                        29 * channel_of(background, 2);
  return luma > 140 * 256 ? rgb(0x101216) : rgb(0xF4F6FA);
}

}  // namespace gridscope
