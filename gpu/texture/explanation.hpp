// One fetch taken apart: each step with its numbers, and each texel with its weight.
#pragma once

#include "gpu/texture/texture.hpp"

namespace gridscope {

struct Tap {
  int level = 0;
  Extent place{};  // where the fetch looked, x first: it may lie outside the texture
  Extent texel{};  // what addressing made of that
  bool is_border = false;
  int weight = 0;  // in 256ths
  double ideal_weight = 0;
  TexelBits bits{};
};

struct Explanation {
  TextureDescription texture;  // with the effective sampler
  SamplePoint point;
  FetchSteps steps;
  std::vector<Tap> taps;  // the finer level first; x runs fastest
  Sample sample;
  bool from_hardware = false;
  std::vector<std::string> notes;  // whatever about this fetch tends to surprise

  const char* source() const { return from_hardware ? "hardware" : "model"; }
  // The tap as a fetch of it alone would return it.
  std::vector<Number> value_of(const Tap& tap) const;
};

Explanation explain(const BoundTexture& texture, const SamplePoint& point);

}  // namespace gridscope
