// Paints an array's cells and reads the pixels back.
#pragma once

#include "gpu/array/array_painter.hpp"
#include "gpu/array/array_view.hpp"

namespace gridscope {

// The last two axes, in grey from 0 to 1.
inline CellSource grey_cells(const ArrayView& array) {
  const int rank = array.layout.rank;
  return {.allocation = array.allocation,
          .plane = CellPlane::of(array.layout, {rank - 2, rank - 1, {}, Index(rank)}),
          .components = {Component{array.type.scalar()}},
          .scale = ColorScale(Colormap::gray, 0, 1, false, {})};
}

struct Painted {
  static constexpr int side = 64;
  static constexpr Palette palette = palette_of(ThemeName::dark);

  Painted(Device& device, const CellSource& source, const Viewport& viewport,
          Reduction reduction = Reduction::mean) {
    const Picture picture{device.allocate(side * side * sizeof(Pixel)), side, side};
    Pyramid pyramid;
    paint_cells(device, source, pyramid, reduction, viewport, palette, picture.view());
    pixels = device.download_vector(picture.view().pixels, side * side);
  }

  static Viewport fitted(const CellPlane& plane) {
    return Viewport::of({}, plane.columns(), plane.rows(), side, side);
  }

  Rgba at(int x, int y) const { return pixels.at(y * side + x).color; }
  int64_t count(Rgba color) const { return std::ranges::count(pixels, color, &Pixel::color); }

  std::vector<Pixel> pixels;
};

}  // namespace gridscope
