// A screen-sized image in device memory: what every view's kernels paint and OpenGL shows.
#pragma once

#include "gpu/device/device.hpp"
#include "gpu/picture/color.hpp"

namespace gridscope {

struct alignas(8) Pixel {
  Rgba color = 0;
  // Distance along the view direction in any unit; the shader darkens pixels that lie behind their
  // neighbours. 0 for flat pictures, backgrounds and lines, which are shown as they are.
  float depth = 0;
};

// Rows run from the top, with no padding. Plain data, so kernels take it by value.
struct PictureView {
  Pixel* pixels = nullptr;
  int width = 0;
  int height = 0;

  GS_HD int64_t count() const { return int64_t{width} * height; }
};

struct Picture {
  Buffer buffer;  // may be larger than the picture
  int width = 0;
  int height = 0;

  PictureView view() const { return {buffer.data<Pixel>(), width, height}; }
};

}  // namespace gridscope
