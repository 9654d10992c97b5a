// A rectangle of a picture, so that several painters can share one.
#pragma once

#include <glm/vec2.hpp>

#include "gpu/picture/picture.hpp"

namespace gridscope {

// Plain data, so kernels take it by value.
struct Region {
  PictureView picture;
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  static Region whole(const PictureView& picture) {
    return {picture, 0, 0, picture.width, picture.height};
  }
  glm::ivec2 corner() const { return {left, top}; }
  bool contains(glm::ivec2 pixel) const {
    return pixel.x >= left && pixel.y >= top && pixel.x < left + width && pixel.y < top + height;
  }
  GS_HD int64_t count() const { return int64_t{width} * height; }
  GS_HD Pixel& at(int x, int y) const {
    return picture.pixels[int64_t{top + y} * picture.width + left + x];
  }
};

}  // namespace gridscope
