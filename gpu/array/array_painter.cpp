#include "gpu/array/array_painter.hpp"

#include "gpu/array/painter_kernels.hpp"
#include "gpu/device/for_each.hpp"

namespace gridscope {
namespace {

// Pixels read cells only where no level of the pyramid serves them.
Need need_of_pixels(const CellSource& source, const Pyramid& pyramid, const PyramidLevel& level,
                    const Viewport& viewport, int width, bool is_line) {
  return need_of_cells(
      level.nodes == nullptr ? pyramid.pager : nullptr, source, width, [=](int64_t x, int64_t y) {
        const CellRect rect =
            level.nodes_of_pixel(viewport, static_cast<int>(x), static_cast<int>(y));
        return is_line ? CellRect{rect.left, 0, rect.right, 1} : rect;
      });
}

}  // namespace

void paint_cells(Device& device, const CellSource& source, Pyramid& pyramid, Reduction reduction,
                 const Viewport& viewport, const Palette& palette, PictureView picture) {
  const PyramidLevel level = pyramid.level_for(device, source, 1 / viewport.cell_width);
  auto* sightings = reinterpret_cast<Sightings*>(device.scratch(sizeof(Sightings)));
  device.fill(sightings, 0, sizeof(Sightings::counts));
  for_each_in_pieces(device, picture.count(),
                     CellsKernel{source, level, reduction, viewport, palette, picture, sightings},
                     need_of_pixels(source, pyramid, level, viewport, picture.width, false));
  constexpr double plainly_visible_pixels = 4;
  if (viewport.cell_width >= plainly_visible_pixels) return;
  for (int kind = Sightings::kinds - (source.blank_zeros ? 1 : 2); kind >= 0; --kind) {
    const Rgba color =
        kind == Sightings::nonzero ? source.scale.color_at(1) : Sightings::color_of(kind, palette);
    // One task on the CPU, where threads must not write the same pixel, even with one colour.
    for_each(device, RingsKernel::items, RingsKernel{sightings, kind, color, picture},
             RingsKernel::items);
  }
}

std::vector<CellValues> read_cells(Device& device, const CellSource& source, const CellRect& rect,
                                   const Pager* pager) {
  const int64_t count = (rect.right - rect.left) * (rect.bottom - rect.top);
  auto* cells = reinterpret_cast<CellValues*>(device.scratch(count * sizeof(CellValues)));
  const auto cell_of = [&](int64_t x, int64_t y) {
    return CellRect{rect.left + x, rect.top + y, rect.left + x + 1, rect.top + y + 1};
  };
  for_each_in_pieces(device, count, ValuesKernel{source, rect, cells},
                     need_of_cells(pager, source, rect.right - rect.left, cell_of));
  return device.download_vector(cells, count);
}

std::vector<Summary> summarize_columns(Device& device, const CellSource& source, Pyramid& pyramid,
                                       const Viewport& viewport, int width) {
  const PyramidLevel level = pyramid.level_for(device, source, 1 / viewport.cell_width);
  auto* columns = reinterpret_cast<Summary*>(device.scratch(width * sizeof(Summary)));
  for_each_in_pieces(device, width, ColumnsKernel{source, level, viewport, columns},
                     need_of_pixels(source, pyramid, level, viewport, width, true));
  return device.download_vector(columns, width);
}

}  // namespace gridscope
