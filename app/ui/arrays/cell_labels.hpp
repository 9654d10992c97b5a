// The values that are written into cells, once those are large enough.
#pragma once

#include "app/ui/arrays/shown_array.hpp"
#include "app/workspace/arrays/array_picture.hpp"

namespace gridscope {

// The exact values of the bands that a cell shows; none if it was never written.
std::vector<Number> numbers_in(const ShownArray& shown, const CellValues& cell);

class CellLabels {
 public:
  CellLabels() = default;
  // On the worker. `scale` is px(1).
  CellLabels(Engine& engine, ArrayPicture& picture, const ShownArray& shown,
             const Viewport& viewport, PictureView size, float scale);

  void draw(const Area& area, const Viewport& viewport) const;

 private:
  struct Label {
    int64_t x = 0;
    int64_t y = 0;
    Rgba ink = 0;
    Words lines;
  };

  float font_size_ = small_size;
  std::vector<Label> labels_;
};

}  // namespace gridscope
