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

inline constexpr int most_taps = 16;  // eight corners on each of two levels

struct Inspection {
  Sample sample;
  std::array<TexelBits, most_taps> texels{};
};

// Reads one tap for each index, and with the index after them makes the fetch itself.
struct InspectKernel {
  struct Place {
    int level = 0;
    Extent texel{};
  };
  TextureUnit unit;
  SamplePoint point;
  Inspection* result = nullptr;
  std::array<Place, most_taps> taps{};
  int tap_count = 0;

  GS_HD void operator()(int64_t i) const {
    if (i == tap_count) return SampleKernel{unit, &point, &result->sample}(0);
    result->texels[i] = unit.source.read(taps[i].level, taps[i].texel);
  }
};

}  // namespace gridscope
