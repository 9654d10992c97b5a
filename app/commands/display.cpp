#include "app/commands/display.hpp"

#include "gpu/core/error.hpp"
#include "gpu/core/text.hpp"

namespace gridscope {

ImageSize ImageSize::parse(const std::string& text) {
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  if (sides.size() != 2) refuse("--size is '{}'; write it as WIDTHxHEIGHT, like 1920x1080", text);
  const int64_t width = parse_integer(sides[0], "the width in --size");
  const int64_t height = parse_integer(sides[1], "the height in --size");
  if (std::min(width, height) < least || std::max(width, height) > most) {
    refuse("--size is {}x{}, and each side must be from {} to {}", width, height, least, most);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

}  // namespace gridscope
