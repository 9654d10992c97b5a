// What dresses the window for an audience: labels over the views, and large text.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace gridscope {

// Places are fractions of the views' area, from its top left corner.
struct PictureLabel {
  std::string text;
  std::array<double, 2> at{};
  std::vector<double> arrow_to;  // empty for no arrow
};

struct PictureLabels {
  static constexpr std::size_t most = 256;
  std::vector<PictureLabel> all;
};

// Like the theme, it outlasts `reset` and `undo`.
struct Presenting {
  bool on = false;
};

}  // namespace gridscope
