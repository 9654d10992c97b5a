#include "app/ui/grids/world_overlay.hpp"

#include "app/ui/grids/grid_readings.hpp"

namespace gridscope {
namespace {

Rgba faded(Rgba color, float opacity) {
  return with_alpha(color, static_cast<uint32_t>(channel_of(color, 3) * opacity));
}

// The greatest of 1, 2 and 5 times a power of ten that is at most `length`.
double round_below(double length) {
  const double power = std::pow(10.0, std::floor(std::log10(length)));
  return power * (length >= 5 * power ? 5 : length >= 2 * power ? 2 : 1);
}

}  // namespace

Area area_of(const Area& picture, const Region& region) {
  const ImVec2 corner = picture.min + ImVec2(region.left, region.top);
  return {corner, corner + ImVec2(region.width, region.height)};
}

WorldOverlay::WorldOverlay(const Area& picture, const GridLayout::Part& part)
    : area_(area_of(picture, part.region)), lens_(part.lens) {
  draw_.PushClipRect(area_.min, area_.max, true);
}

std::optional<ImVec2> WorldOverlay::place_of(glm::vec3 point) const {
  constexpr float farthest_pixel = 1e6;
  const glm::vec3 seen = lens_.project(point);
  const bool is_near = std::abs(seen.x) < farthest_pixel && std::abs(seen.y) < farthest_pixel;
  if (!is_near || !(lens_.flat || seen.z > lens_.nearest / 2)) return std::nullopt;
  return area_.min + ImVec2(seen.x, seen.y);
}

float WorldOverlay::pixels_per_metre(glm::vec3 point) const {
  return lens_.pixels_per_metre(std::max(lens_.depth_of(point), lens_.nearest));
}

void WorldOverlay::draw_line(Segment segment, Rgba color, float width) const {
  if (!lens_.flat && !lens_.clip(segment)) return;
  const auto from = place_of(segment.from);
  const auto to = place_of(segment.to);
  const ImVec2 centering(0.5F, 0.5F);  // which ImGui adds
  if (from && to) draw_.AddLine(*from - centering, *to - centering, color, width);
}

// Edges at the back are fainter, or the box could be read inside out.
void WorldOverlay::draw_box(const Bounds& box, Rgba color, float width) const {
  const Rgba halo = faded(with_alpha(ink_on(color), channel_of(color, 3)), 0.45F);
  for (const bool is_halo : {true, false}) {
    for (int i = 0; i < box_edge_count; ++i) {
      const Segment edge = edge_of(box, i);
      if (lens_.flat && edge.from.z == box.low.z) continue;
      const glm::vec3 middle = (edge.from + edge.to) / 2.0F;
      const glm::vec3 facing =
          (middle - box.center()) * (lens_.eye - middle) * (1.0F - unit_axis(i / 4));
      const bool is_behind = !lens_.flat && std::max({facing.x, facing.y, facing.z}) <= 0;
      if (is_halo && !is_behind) draw_line(edge, halo, width + px(1.6F));
      if (!is_halo) draw_line(edge, faded(color, is_behind ? 0.4F : 1), is_behind ? px(1) : width);
    }
  }
}

void WorldOverlay::draw_values(const std::vector<NodeLabel>& labels, float cell_width) const {
  for (const NodeLabel& label : labels) {
    const glm::vec3 position = glm::vec3(label.node) * cell_width;
    const float half = 0.45F * cell_width * pixels_per_metre(position);
    if (const auto at = place_of(position)) {
      draw_cell_text({*at - ImVec2(half, half), *at + ImVec2(half, half)}, label.text, label.ink);
    }
  }
}

void WorldOverlay::draw_ring(const ParticleReport& particle, int dim, Rgba color) const {
  const glm::vec3 position = particle.record.position;
  const auto at = place_of(position);
  if (!at) return;
  const float spacing = std::pow(particle.record.volume, 1.0F / dim);
  const float radius = std::clamp(0.4F * spacing * pixels_per_metre(position), px(5), px(18));
  draw_.AddCircle(*at, radius, with_alpha(ink_on(color), 130), 0, px(4));
  draw_.AddCircle(*at, radius, color, 0, px(2));
}

// A node's disc has the area of its weight.
void WorldOverlay::draw_stencil(const ParticleReport& particle, const BlockGrid& grid) const {
  const float cell = grid.cell_width * pixels_per_metre(particle.record.position);
  if (cell < px(14)) return;
  const Rgba color = theme().selection;
  for (const StencilNode& tap : particle.stencil) {
    const glm::vec3 node = grid.position_of(tap.node);
    const auto at = place_of(node);
    if (!at) continue;
    const float size = std::sqrt(tap.weight);
    const float opacity = std::min(1.0F, 0.3F + 1.5F * size);
    draw_line({particle.record.position, node}, faded(ink_on(color), opacity / 2),
              px(3 + 2 * size));
    draw_line({particle.record.position, node}, faded(color, opacity), px(1 + 2 * size));
    const float radius = px(1.5F) + size * std::min(0.2F * cell, px(14));
    draw_.AddCircleFilled(*at, radius + px(1), with_alpha(ink_on(color), 170));
    draw_.AddCircleFilled(*at, radius, color);
  }
  for (const StencilNode& tap : particle.stencil) {
    const auto at = place_of(grid.position_of(tap.node));
    if (!at || cell < px(56) || (grid.dim == 3 && tap.weight < 0.03F)) continue;
    draw_tag(*at + ImVec2(px(9), px(9)), fmt::format("{:.3f}", tap.weight), {}, theme().accent);
  }
}

void WorldOverlay::draw_selection(const SelectionReport& report) const {
  const BlockGrid& grid = report.grid.blocks;
  const Rgba color = theme().selection;
  if (report.block) {
    const Bounds box = grid.box_of(report.block->block);
    draw_box(box, faded(color, report.node ? 0.7F : 1), px(report.node ? 1.2F : 2));
    ImVec2 top(0, infinitely_far);
    for (int corner = 0; corner < 8; ++corner) {
      const auto at = place_of(box.corner(corner));
      if (at && at->y < top.y) top = {place_of(box.center()).value_or(*at).x, at->y};
    }
    if (top.y != infinitely_far) {
      draw_tag(top - ImVec2(0, px(6)),
               grid.knows_activity() && report.node
                   ? "voxel " + coordinates_text(*report.node, grid.dim)
                   : fmt::format("block {}{}", coordinates_text(report.block->block, grid.dim),
                                 report.block->active() ? "" : ", not active"),
               {0.5F, 1});
    }
  }
  if (report.particle) {
    draw_stencil(*report.particle, grid);
    draw_ring(*report.particle, grid.dim, color);
  } else if (report.node) {
    draw_box(grid.box_of_nodes(*report.node, glm::ivec3(1)), color, px(2));
  }
}

void WorldOverlay::draw_hover(const SelectionReport& report) const {
  const BlockGrid& grid = report.grid.blocks;
  const Rgba color = faded(theme().selection, 0.55F);
  if (report.particle) {
    draw_ring(*report.particle, grid.dim, color);
  } else if (report.node) {
    draw_box(grid.box_of_nodes(*report.node, glm::ivec3(1)), color, px(1.2F));
  } else if (report.block) {
    draw_box(grid.box_of(report.block->block), color, px(1.2F));
  }
}

void WorldOverlay::draw_axes() const {
  const ImVec2 origin = area_.max - ImVec2(px(44), px(38));
  const std::array colors{rgb(0xE8743B), rgb(0x3DBE8B), rgb(0x56B4E9)};
  for (int axis = 0; axis < 3; ++axis) {
    const ImVec2 arm(lens_.right[axis], lens_.down[axis]);
    draw_.AddLine(origin, origin + arm * px(21), colors.at(axis), px(1.6F));
    const std::string name(1, "xyz"[axis]);
    draw_.AddText(origin + arm * px(29) - text_size(name) / 2, colors.at(axis), name.c_str());
  }
}

void WorldOverlay::draw_scale_bar(std::string_view unit) const {
  const double length = round_below(px(110) / lens_.focal);
  const ImVec2 end = area_.max - ImVec2(px(16), px(16));
  const ImVec2 start = end - ImVec2(std::round(length * lens_.focal), 0);
  const ImVec2 tick(0, px(5));
  const std::array points{start - tick, start, end, end - tick};
  draw_.AddPolyline(points.data(), points.size(), theme().text, 0, px(1.4F));
  draw_tag((start + end) / 2 - tick, fmt::format("{:g}{}", length, unit), {0.5F, 1});
}

void WorldOverlay::draw_bearings(std::string_view length_unit) const {
  const UseFont font(Font::body, small_size);
  lens_.flat ? draw_scale_bar(length_unit) : draw_axes();
}

void draw_color_keys(const Area& area, const std::vector<ColorKey>& keys) {
  constexpr std::size_t most_swatches = 16;
  std::vector<LegendScale> scales;
  std::vector<LegendEntry> entries;
  for (const ColorKey& key : keys) {
    if (key.scale) scales.push_back({key.heading(), *key.scale});
    for (std::size_t i = 0; i < std::min(key.swatches.size(), most_swatches); ++i) {
      entries.emplace_back(key.swatches[i].first, key.swatches[i].second);
    }
  }
  draw_legend(area, scales, entries);
}

}  // namespace gridscope
