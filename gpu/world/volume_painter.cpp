#include "gpu/world/volume_painter.hpp"

#include "gpu/world/coloring.hpp"
#include "gpu/world/draw_kernels.hpp"

namespace gridscope {
namespace {

VolumeStyle style_for(const GridSource& grid, const VolumeSummary& summary, bool is_first_field) {
  if (summary.is_level_set && is_first_field) return VolumeStyle::surface;
  if (grid.blocks.dense != nullptr || (grid.tree && grid.tree->grid_class == vdb::GridClass::fog))
    return VolumeStyle::fog;
  return grid.tree ? VolumeStyle::threshold : VolumeStyle::off;
}

// Clear at the value that most of the volume has, or that stands for nothing, and denser away from
// it.
OpacityCurve usual_opacity(const GridSource& grid, const VolumeLook& look) {
  const VolumeSummary& summary = look.summary;
  double clear = summary.background;
  if (grid.blocks.dense != nullptr && !summary.is_signed()) {
    const auto* fullest = std::ranges::max_element(summary.histogram);
    const bool is_at_top = fullest == &summary.histogram.back() &&
                           *fullest > 4 * summary.histogram.front() &&
                           *fullest > 4 * summary.histogram[volume_bins - 2];
    clear = is_at_top ? summary.active.high() : summary.active.low();
  }
  const double at = look.scale.position_of(clear);
  if (look.scale.low() == look.scale.high()) return {{0, 0.3}, {1, 0.3}};
  if (at < 0.1) return {{0, 0}, {at + 0.04, 0}, {0.5, 0.3}, {1, 1}};
  if (at > 0.9) return {{0, 1}, {0.5, 0.3}, {at - 0.04, 0}, {1, 0}};
  return {{0, 1}, {at - 0.04, 0}, {at + 0.04, 0}, {1, 1}};
}

}  // namespace

Bounds clip_in_nodes(const VolumeDisplay& display) {
  if (!display.clip) return Bounds::everything();
  const auto& ends = *display.clip;
  return {glm::ceil(glm::vec3(ends[0], ends[1], ends[2])) - 0.5F,
          glm::floor(glm::vec3(ends[3], ends[4], ends[5])) + 0.5F};
}

double opacity_at(const OpacityCurve& curve, double position) {
  const auto after =
      std::ranges::find_if(curve, [&](const auto& point) { return point[0] > position; });
  if (after == curve.begin()) return curve.empty() ? 0 : curve.front()[1];
  if (after == curve.end()) return curve.back()[1];
  const auto& before = *std::prev(after);
  return std::lerp(before[1], (*after)[1], (position - before[0]) / ((*after)[0] - before[0]));
}

const VolumeLook& VolumePainter::choose(Device& device, const World& world,
                                        const WorldDisplay& display, ThemeName theme,
                                        const Plane& cut) {
  look_ = {};
  const GridSource& grid = world.grid;
  const VolumeDisplay& wanted = display.volume;
  if (wanted.style == VolumeStyle::off || world.dim() != 3 || grid.fields.empty() ||
      (wanted.style == VolumeStyle::automatic && display.nodes.empty()))
    return look_;
  const GridField field =
      grid.has_field(display.nodes) ? grid.field(display.nodes) : grid.fields.front();
  measured_.measure(device, grid, field, world.stage, world.version);
  const VolumeSummary& summary = look_.summary = measured_.summary();
  look_.field = field.name;
  look_.style = wanted.style != VolumeStyle::automatic
                    ? wanted.style
                    : style_for(grid, summary, field.name == grid.fields.front().name);
  Extremes range = summary.active;
  if (look_.style == VolumeStyle::fog && grid.blocks.dense == nullptr &&
      (!grid.tree || summary.background == 0))
    range.add(0);
  look_.scale = scale_of(range, display, Colormap::viridis, palette_of(theme));
  const double middle = summary.active.low() / 2 + summary.active.high() / 2;
  look_.iso = wanted.iso.value_or(summary.is_signed()           ? 0
                                  : range.low() == range.high() ? middle / 2
                                                                : middle);
  look_.threshold = wanted.threshold.value_or(
      grid.tree || grid.blocks.lists_voxels ? summary.active.low() : middle);
  look_.opacity = wanted.opacity.empty() ? usual_opacity(grid, look_) : wanted.opacity;

  const BlockGrid& blocks = grid.blocks;
  const RangeCells& cells = measured_.cells();
  const glm::vec3 corner = glm::vec3(cells.first) - 0.5F;
  Bounds box{corner, corner + glm::vec3(cells.count) * static_cast<float>(1 << cells.shift)};
  if (blocks.dense != nullptr) box = {glm::vec3(-0.5F), glm::vec3(blocks.side) - 0.5F};
  stage_nodes_ = 2 * box.radius();
  const Bounds clip = clip_in_nodes(wanted);
  box = {glm::max(box.low, clip.low), glm::min(box.high, clip.high)};
  const bool is_left = glm::all(glm::lessThan(box.low, box.high));
  space_ = {measured_.field(), cells,
            is_left ? behind({cut.normal, cut.offset / blocks.cell_width}, box) : Bounds{},
            grid.tree ? static_cast<float>(summary.background) : measured_.field().absent};
  return look_;
}

void VolumePainter::draw_surface(Device& device, const Canvas& canvas, int ratio, bool refines) {
  const bool as_voxels = look_.style == VolumeStyle::threshold;
  if ((!as_voxels && look_.style != VolumeStyle::surface) || space_.box.empty()) return;
  MarchSurface march{space_,
                     as_voxels,
                     static_cast<float>(as_voxels ? look_.threshold : look_.iso),
                     {look_.scale.low(), look_.scale.high()}};
  const auto run_on = [&](const Canvas& target) {
    march.canvas = target;
    for_each(device, RayTiles{target.width, target.height}.count(), march, 256);
  };
  if (ratio > 1) {
    Canvas coarse{nullptr, static_cast<int>(divide_up(canvas.width, ratio)),
                  static_cast<int>(divide_up(canvas.height, ratio)),
                  canvas.lens.magnified(1.0F / ratio)};
    coarse.words = coarse_.blank(device, coarse.count());
    run_on(coarse);
    march.coarse = coarse;
    march.coarse_ratio = ratio;
    march.refines = refines;
  }
  run_on(canvas);
}

std::vector<TransferEntry> VolumePainter::transfer() const {
  // Fog of opacity 1 lets a third of the light through a sixtieth of the volume's diagonal.
  const double fullest_density = 66 / stage_nodes_;
  std::vector<TransferEntry> entries;
  int32_t visible = 0;
  for (int i = 0; i < TransferEntry::count; ++i) {
    const float position = static_cast<float>(i) / (TransferEntry::count - 1);
    const auto density = static_cast<float>(opacity_at(look_.opacity, position) * fullest_density);
    entries.push_back({unpacked(look_.scale.color_at(position)), density, visible});
    visible += density > 0 ? 1 : 0;
  }
  return entries;
}

FogLayer VolumePainter::draw_fog(Device& device, const LineCanvas& canvas, glm::vec3 toward_lamp,
                                 int pixels_per_ray) {
  if (look_.style != VolumeStyle::fog || space_.box.empty()) return {};
  FogLayer layer{{nullptr, static_cast<int>(divide_up(canvas.lines.width, pixels_per_ray)),
                  static_cast<int>(divide_up(canvas.lines.height, pixels_per_ray))},
                 pixels_per_ray};
  layer.picture.pixels = fog_.reserve(device, layer.picture.count());
  const ColorScale& scale = look_.scale;
  const double span = scale.high() - scale.low();
  const bool masks_inactive = !std::isnan(space_.background) &&
                              opacity_at(look_.opacity, scale.position_of(space_.background)) > 0;
  for_each(device, RayTiles{layer.picture.width, layer.picture.height}.count(),
           MarchFog{space_, transfer_.holding(device, transfer()), static_cast<float>(scale.low()),
                    span > 0 ? static_cast<float>(std::min((TransferEntry::count - 1) / span, 1e38))
                             : 1e-38F,
                    masks_inactive, toward_lamp, canvas.solids, canvas.samples,
                    canvas.lines.lens.magnified(1.0F / pixels_per_ray), layer},
           256);
  return layer;
}

void VolumePainter::draw_marks(Device& device, const Canvas& lines, float pen_width) {
  const std::vector<BadNode>& marks = look_.summary.marks;
  if (!look_.is_shown() || marks.empty() || space_.box.empty()) return;
  for_each(device, std::ssize(marks),
           DrawMarks{lines, marks_.holding(device, marks), space_.box, space_.field.grid.cell_width,
                     look_.scale, pen_width});
}

std::optional<glm::ivec3> VolumePainter::mark_at(const Lens& lens, glm::vec2 pixel,
                                                 float pen_width) const {
  if (!look_.is_shown() || space_.box.empty()) return std::nullopt;
  for (const BadNode& mark : look_.summary.marks) {
    const glm::vec3 seen = lens.project(space_.field.grid.position_of(mark.node));
    if (seen.z >= lens.nearest && space_.box.contains(mark.node) &&
        glm::distance(glm::vec2(seen), pixel) <= DrawMarks::radius * pen_width)
      return mark.node;
  }
  return std::nullopt;
}

}  // namespace gridscope
