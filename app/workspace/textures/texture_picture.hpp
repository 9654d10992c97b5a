// What the texture view draws: the picture, its colour scale, and the texels near enough to label.
#pragma once

#include "app/workspace/textures/textures.hpp"

namespace gridscope {

// The texels that the probe reads from: a slice of the finer of its levels.
struct ShownSlice {
  int level = 0;
  int64_t z = 0;                      // may be border_index
  std::array<double, 2> cells{1, 1};  // of level 0, that one of its texels covers

  static ShownSlice of(const Texture& texture);
};

struct TexelLabel {
  int64_t column = 0;  // in texels of the shown slice; beyond its edges too
  int64_t row = 0;
  std::vector<Number> lanes;  // the one that is shown, or all
};

struct PaintedTexture {
  TextureLook look;
  std::vector<TexelLabel> labels;
};

// Labels come once a texel is `label_pixels` wide.
PaintedTexture paint_texture(Engine& engine, const Texture& texture, TexturePicture shown,
                             const Viewport& viewport, PictureView picture, double label_pixels);

}  // namespace gridscope
