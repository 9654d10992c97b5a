// A model of the texture unit that gives its results bit for bit: see docs/texture-model.md.
#pragma once

#include "gpu/texture/blending.hpp"

namespace gridscope {

GS_HD inline Quads gather_quads(const TexelSource& source, const FetchSteps& steps) {
  Quads quads{};
  for (int number = 0; number < 4; ++number) {
    const LevelSteps& level = steps[number / 2];
    const int slice = number % 2;
    const int weight = level.slice_weight(slice);
    if (weight == 0) continue;
    const int x_fraction = level.axes[0].fraction();
    const int y_fraction = level.axes[1].fraction();
    Quad& quad = quads[number];
    quad.weights = quad_weights(weight, x_fraction, y_fraction);
    for (int i = 0; i < 4; ++i) {
      quad.is_read[i] = (i % 2 == 0 || x_fraction != 0) && (i / 2 == 0 || y_fraction != 0);
      if (quad.is_read[i]) quad.texels[i] = source.read(level.level, level.texel_at(i + 4 * slice));
    }
  }
  return quads;
}

// Either filter sends texels through the blender, even where only one of them has any weight.
GS_HD inline bool blends(const Sampler& sampler) {
  return sampler.filter == Filter::linear || sampler.mip_filter == Filter::linear;
}

GS_HD inline FetchWords model_fetch(const TexelSource& source, const SamplePoint& point) {
  const TextureDescription& texture = source.texture;
  const FetchSteps steps = step_fetch(texture, point);
  if (!blends(texture.sampler)) {
    return unfiltered_words(texture, source.read(steps[0].level, steps[0].texel_at(0)));
  }
  const Quads quads = gather_quads(source, steps);
  FetchWords words{};
  for (int lane = 0; lane < texture.format.lanes; ++lane) words[lane] = blend(texture, quads, lane);
  return words;
}

}  // namespace gridscope
