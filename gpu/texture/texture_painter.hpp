// Paints a texture by fetching once for each pixel, so the picture is what the unit returns.
#pragma once

#include "gpu/core/layout.hpp"
#include "gpu/picture/camera.hpp"
#include "gpu/picture/color_scale.hpp"
#include "gpu/picture/picture.hpp"
#include "gpu/texture/texture.hpp"

namespace gridscope {

// `error` is the value minus the ideal.
enum class TexturePicture { value, ideal, error };
constexpr auto names_of(TexturePicture) { return std::array{"value", "ideal", "error"}; }

// Lays a texture out in cells. A cell is a texel of level 0; linear memory is folded into rows.
struct TexturePlane {
  int64_t columns = 1;
  int64_t rows = 1;
  int64_t cells = 1;                     // of linear memory, where the last row may be short
  std::array<double, 3> units{1, 1, 1};  // texels in one unit of each coordinate
  bool is_folded = false;

  // The probe gives the coordinates that the plane lacks: z and the level.
  GS_HD SamplePoint point_at(double cell_x, double cell_y, SamplePoint probe) const {
    if (is_folded)
      return {{std::floor(cell_y) * static_cast<double>(columns) + std::floor(cell_x)}};
    probe.at[0] = cell_x / units[0];
    probe.at[1] = cell_y / units[1];
    return probe;
  }
};

// Reads the first scalar of elements that travel in parts: a double, say.
struct PartReader {
  Layout layout;
  Scalar scalar = Scalar::f64;
  bool is_used = false;

  GS_HD double read(const TextureUnit& unit, int64_t flat) const {
    const TextureDescription& texture = unit.source.texture;
    const auto [part_scalar, lanes] = texture.format;
    const int64_t first =
        (layout.offset_of_flat(flat) - texture.offset_bytes) / texture.format.size_bytes();
    uint64_t bits = 0;
    for (int i = 0; i * size_of(part_scalar) < size_of(scalar); ++i) {
      const int64_t texel = first + i / lanes;
      const uint32_t word = unit.fetch({{static_cast<double>(texel)}})[i % lanes];
      if (part_scalar == scalar) return unit.value_of(word);
      bits |= uint64_t{word} << 8 * size_of(part_scalar) * i;
    }
    return bits_to_double(scalar, bits & ~uint64_t{0} >> (64 - 8 * size_of(scalar)));
  }
};

struct TextureLook {
  TexturePicture picture = TexturePicture::value;
  int lane = 0;
  bool in_color = false;  // the first three lanes as red, green and blue, each along the scale
  ColorScale scale;
};

struct PaintTextureKernel {
  TextureUnit unit;
  TexturePlane plane;
  PartReader parts;
  SamplePoint probe;
  TextureLook look;
  Viewport viewport;
  Palette palette;
  PictureView picture;

  GS_HD Rgba color_at(const SamplePoint& point) const {
    if (parts.is_used) return look.scale(parts.read(unit, static_cast<int64_t>(point.at[0])));
    IdealValue lanes{};
    if (look.picture != TexturePicture::value) lanes = ideal_fetch(unit.source, point);
    if (look.picture != TexturePicture::ideal) {
      const FetchWords words = unit.fetch(point);
      for (int lane = 0; lane < 4; ++lane) lanes[lane] = unit.value_of(words[lane]) - lanes[lane];
    }
    if (!look.in_color) return look.scale(lanes[look.lane]);
    const double sum = lanes[0] + lanes[1] + lanes[2];
    if (!std::isfinite(sum)) return look.scale(sum);
    return rgba(channel(lanes[0]), channel(lanes[1]), channel(lanes[2]));
  }

  GS_HD uint32_t channel(double value) const {
    return static_cast<uint32_t>(std::lround(look.scale.position_of(value) * 255));
  }

  // Fetches beyond the edges are real too, and are dimmed only so that the edges show.
  GS_HD void operator()(int64_t pixel) const {
    const int pixel_x = static_cast<int>(pixel) % picture.width;
    const int pixel_y = static_cast<int>(pixel) / picture.width;
    const double x = viewport.cell_x(pixel_x + 0.5);
    const double y = viewport.cell_y(pixel_y + 0.5);
    const SamplePoint point = plane.point_at(x, y, probe);
    const bool in_columns = x >= 0 && x < static_cast<double>(plane.columns);
    const bool in_rows = y >= 0 && y < static_cast<double>(plane.rows);
    const bool is_empty =
        plane.is_folded ? !in_columns || !in_rows || point.at[0] >= static_cast<double>(plane.cells)
                        : unit.source.texture.rank == 1 && !in_rows;
    const Rgba color = is_empty ? palette.background : color_at(point);
    picture.pixels[pixel] = {in_columns && in_rows ? color : mix(color, palette.background, 0.62F)};
  }
};

void paint_texture(Device& device, const PaintTextureKernel& kernel);

// The largest finite error in the kernel's lane, among some thousands of points of its picture.
double estimate_largest_error(const BoundTexture& texture, const PaintTextureKernel& kernel);

}  // namespace gridscope
