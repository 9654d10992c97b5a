#include "app/workspace/textures/texture_picture.hpp"

#include "app/workspace/arrays/appearance.hpp"
#include "gpu/array/statistics.hpp"
#include "gpu/texture/effective.hpp"

namespace gridscope {
namespace {

using Range = std::array<double, 2>;

// The ranges of the stored values, by texture and lane.
struct KnownRanges {
  uint64_t data_revision = 0;
  std::map<std::pair<std::string, int>, Range> stored;
};

// Of all levels, since given ones may hold anything; but not of the padding between rows.
Range measure_range(Engine& engine, const Texture& texture, int lane) {
  const TextureDescription& description = texture.description;
  ArrayView texels = engine.view(texture.elements);
  if (description.resource != Resource::linear) {
    const int64_t size_bytes = description.format.size_bytes();
    texels.type = description.format.type();
    texels.layout = description.copies()
                        ? Layout::dense(size_bytes, Index{description.span().size() / size_bytes})
                        : description.layout_of_level(0);
  }
  const ArrayStatistics found =
      statistics_of(engine.device(), texels, engine.progress(), {.lane = lane});
  if (found.finite == 0) return {0, 1};
  return {found.min.to_double(), found.max.to_double()};
}

Range stored_range(Engine& engine, const Texture& texture, int lane) {
  KnownRanges& known = engine.part<KnownRanges>();
  if (known.data_revision != engine.workspace.data_revision) {
    known = {engine.workspace.data_revision};
  }
  const std::pair key(texture.name, lane);
  if (const auto found = known.stored.find(key); found != known.stored.end()) return found->second;
  return known.stored[key] = measure_range(engine, texture, lane);
}

Range fetched_range(Engine& engine, const Texture& texture, const TextureLook& look) {
  const TextureDescription& description = texture.description;
  Range range = stored_range(engine, texture, look.lane);
  if (look.in_color) {
    for (const int lane : {1, 2}) {
      const Range other = stored_range(engine, texture, lane);
      range = {std::min({range[0], other[0], 0.0}), std::max(range[1], other[1])};
    }
    if (description.format.scalar == Scalar::u8) range[1] = UINT8_MAX;
  }
  if (description.sampler.read == ReadMode::normalized) {
    const int largest = (1 << magnitude_bits(description.format.scalar)) - 1;
    for (double& end : range) end = std::max(end / largest, -1.0);
  }
  return range;
}

// A texture looks as its array does, so a grey photograph stays grey.
Colormap colormap_of(const Workspace& workspace, const Texture& texture) {
  const Array* source = workspace.arrays.find(texture.elements.name);
  return appearance_of(workspace, source != nullptr ? *source : texture.elements).colormap;
}

ColorScale scale_for(Engine& engine, const Texture& texture, const BoundTexture& bound,
                     const PaintTextureKernel& kernel) {
  if (kernel.look.picture == TexturePicture::error) {
    const double largest = estimate_largest_error(bound, kernel);
    return {Colormap::diverging, -largest, largest, false, kernel.palette};
  }
  const auto& fixed = engine.workspace.get<Textures>().display.range;
  const auto [low, high] = fixed ? *fixed : fetched_range(engine, texture, kernel.look);
  return {colormap_of(engine.workspace, texture), low, high, false, kernel.palette};
}

// Where the texels of the picture lie in the slice, and which of the texture's they are.
void place_labels(const PaintTextureKernel& kernel, const ShownSlice& slice,
                  std::vector<TexelLabel>& labels, std::vector<Extent>& texels) {
  const TextureDescription& texture = kernel.unit.source.texture;
  const Viewport& viewport = kernel.viewport;
  const Extent size = texture.size_of_level(slice.level);
  const auto texel_at = [&](double cell, int axis) {
    return static_cast<int64_t>(std::floor(finite_coordinate(cell / slice.cells[axis])));
  };
  const int64_t right = texel_at(viewport.cell_x(kernel.picture.width), 0);
  const int64_t bottom = texel_at(viewport.cell_y(kernel.picture.height), 1);
  for (int64_t row = texel_at(viewport.top, 1); row <= bottom; ++row) {
    for (int64_t column = texel_at(viewport.left, 0); column <= right; ++column) {
      const double x = static_cast<double>(column) + 0.5;
      const double y = static_cast<double>(row) + 0.5;
      if (!kernel.plane.covers(x, y)) continue;
      labels.push_back({column, row});
      texels.push_back(kernel.plane.is_folded
                           ? Extent{row * kernel.plane.columns + column}
                           : Extent{address_texel(column, size[0], texture.sampler.address[0]),
                                    address_texel(row, size[1], texture.sampler.address[1]),
                                    slice.z});
    }
  }
}

std::vector<TexelLabel> read_labels(const BoundTexture& bound, const PaintTextureKernel& kernel,
                                    const ShownSlice& slice) {
  std::vector<TexelLabel> labels;
  std::vector<Extent> texels;
  place_labels(kernel, slice, labels, texels);
  const std::vector<TexelReading> read = read_texels(bound, kernel.parts, slice.level, texels);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::vector<Number>& lanes = labels[i].lanes;
    lanes = bound.description().decode(read[i].words);
    if (kernel.parts.is_used) {
      lanes = {{kernel.parts.lane.scalar, read[i].part_bits}};
    } else if (!kernel.look.in_color) {
      lanes = {lanes[kernel.look.lane]};
    }
  }
  return labels;
}

}  // namespace

ShownSlice ShownSlice::of(const Texture& texture) {
  TextureDescription effective = texture.description;
  if (effective.resource == Resource::linear) return {};
  effective.sampler = effective_sampler(effective);
  const LevelSteps steps = step_fetch(effective, texture.probe)[0];
  const AxisSteps& depth = steps.axes[2];
  ShownSlice slice{steps.level, depth.texels[depth.fraction() >= fixed_one / 2 ? 1 : 0]};
  for (int axis = 0; axis < 2; ++axis) {
    slice.cells[axis] = static_cast<double>(effective.size[axis]) /
                        static_cast<double>(effective.size_of_level(steps.level)[axis]);
  }
  return slice;
}

PaintedTexture paint_texture(Engine& engine, const Texture& texture, TexturePicture shown,
                             const Viewport& viewport, PictureView picture, double label_pixels) {
  const TextureDisplay& display = engine.workspace.get<Textures>().display;
  const BoundTexture& bound = bind_texture(engine, texture);
  PaintTextureKernel kernel{.unit = bound.unit(),
                            .plane = texture.plane(),
                            .probe = texture.probe,
                            .look = {.lane = display.lane_of(texture)},
                            .viewport = viewport,
                            .palette = engine.workspace.palette(),
                            .picture = picture};
  if (texture.reads_in_parts()) {
    const Lane lane = texture.elements.type.lanes()[kernel.look.lane];
    kernel.parts = {texture.elements.layout, lane, true};
  } else {
    kernel.look.picture = shown;
    kernel.look.in_color = display.in_color(texture) && shown != TexturePicture::error;
  }
  kernel.look.scale = scale_for(engine, texture, bound, kernel);
  paint_texture(engine.device(), kernel);

  const ShownSlice slice = ShownSlice::of(texture);
  const double texel_pixels =
      std::min(viewport.cell_width * slice.cells[0], viewport.cell_height * slice.cells[1]);
  if (texel_pixels < label_pixels) return {kernel.look};
  return {kernel.look, read_labels(bound, kernel, slice)};
}

}  // namespace gridscope
