// One entry of a legend: what the colours of one kind of thing mean.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/picture/color_scale.hpp"

namespace gridscope {

struct ColorKey {
  std::string title;  // "Particles: speed"
  std::string unit;
  std::optional<ColorScale> scale;
  std::vector<std::pair<std::string, Rgba>> swatches;

  std::string heading() const { return unit.empty() ? title : title + ", " + unit; }
};

}  // namespace gridscope
