// The colours that mean something in every view. No two look alike, and none is in a colour map.
#pragma once

#include <array>

#include "gpu/picture/color.hpp"

namespace gridscope {

enum class ThemeName { dark, light };
constexpr auto names_of(ThemeName) { return std::array{"dark", "light"}; }

// A colour with a texture, so that it differs from data for colour-blind readers too.
struct Pattern {
  enum class Kind { solid, hatched, dotted };
  Rgba base = 0;
  Rgba ink = 0;
  Kind kind = Kind::solid;

  // x and y are pixels of the picture.
  GS_HD constexpr Rgba at(int x, int y) const {
    if (kind == Kind::hatched && (x + y) % 8 < 2) return ink;
    if (kind == Kind::dotted && x % 6 < 2 && y % 6 < 2) return ink;
    return base;
  }
};

// Plain data, so kernels take it by value.
struct Palette {
  Rgba background = 0;  // nothing is there
  Rgba inactive = 0;    // something could be there: an empty slot, a block that is not active
  Pattern padding;
  Pattern unwritten;
  Rgba nan = rgb(0xFF2BD6);
  Rgba plus_infinity = rgb(0xFF3B1F);
  Rgba minus_infinity = rgb(0x00E5FF);
  // Okabe and Ito's set for colour-blind readers, with grey for black.
  std::array<Rgba, 8> categories{rgb(0x56B4E9), rgb(0xE69F00), rgb(0x009E73), rgb(0xCC79A7),
                                 rgb(0xF0E442), rgb(0x0072B2), rgb(0xD55E00), rgb(0x999999)};

  GS_HD Rgba category(uint64_t number) const { return categories[number % categories.size()]; }
};

constexpr Palette palette_of(ThemeName theme) {
  using enum Pattern::Kind;
  if (theme == ThemeName::light) {
    return {.background = rgb(0xF3F4F7),
            .inactive = rgb(0xDDE0E7),
            .padding = {rgb(0xE4E7ED), rgb(0xAEB5C2), hatched},
            .unwritten = {rgb(0xF3E6D2), rgb(0xC29B5F), dotted}};
  }
  return {.background = rgb(0x0E1015),
          .inactive = rgb(0x22262F),
          .padding = {rgb(0x1B1F28), rgb(0x3D4557), hatched},
          .unwritten = {rgb(0x33291F), rgb(0x80643C), dotted}};
}

}  // namespace gridscope
