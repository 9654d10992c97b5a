// A texture as its sampler returns it, with a probe to drag over it.
#include "app/ui/textures/texture_axes.hpp"
#include "app/ui/textures/texture_overlay.hpp"
#include "app/ui/textures/texture_parts.hpp"
#include "app/workspace/known_part.hpp"

namespace gridscope {
namespace {

ShownSlice shown_slice(const Texture& texture) {
  return ShownSlice::of(texture, texture_display(Ui::current()).level);
}

// The shortest decimal within half a pixel; or the centre or edge of a texel, if that is near.
double tidy_coordinate(double cell, double cell_pixels, double texel_cells, double unit) {
  const double half_texel = texel_cells / 2;
  const double snapped = std::round(cell / half_texel) * half_texel;
  if (half_texel * cell_pixels >= px(16) && std::abs(cell - snapped) * cell_pixels <= px(4)) {
    return snapped / unit + 0.0;
  }
  const double per_unit = std::pow(10, std::max(0.0, std::ceil(std::log10(cell_pixels * unit))));
  return std::round(cell / unit * per_unit) / per_unit + 0.0;
}

SamplePoint point_under(const Texture& texture, const Viewport& viewport, ImVec2 pointer) {
  const TexturePlane plane = texture.plane();
  const double x = viewport.cell_x(pointer.x);
  const double y = viewport.cell_y(pointer.y);
  if (plane.is_folded) {
    if (plane.rows == 1) return plane.point_at(x, 0, {});
    return plane.point_at(std::clamp<double>(x, 0, plane.columns - 1), y, {});
  }
  const auto [across, down] = shown_slice(texture).cells;
  SamplePoint point = texture.probe;
  point.at[0] = tidy_coordinate(x, viewport.cell_width, across, plane.units[0]);
  if (!plane.is_row) point.at[1] = tidy_coordinate(y, viewport.cell_height, down, plane.units[1]);
  return point;
}

// An arrow key moves the probe by a texel, and with Shift by one step of the weights.
void nudge_probe(Ui& ui, const Texture& texture) {
  const TexturePlane plane = texture.plane();
  constexpr std::array keys{ImGuiKey_LeftArrow, ImGuiKey_RightArrow, ImGuiKey_UpArrow,
                            ImGuiKey_DownArrow};
  for (int i = 0; i < (plane.is_row ? 2 : 4); ++i) {
    const bool is_fine = !plane.is_folded && Ui::pressed(ImGuiMod_Shift | keys[i]);
    if (!is_fine && !Ui::pressed(keys[i])) continue;
    const int axis = i / 2;
    const double texels = (i % 2 == 0 ? -1.0 : 1.0) / (is_fine ? fixed_one : 1);
    SamplePoint point = texture.probe;
    if (plane.is_folded) {
      point.at[0] += texels * (axis == 0 ? 1 : plane.columns);
    } else {
      point.at[axis] += texels * shown_slice(texture).cells[axis] / plane.units[axis];
    }
    post_probe(ui, texture, point);
  }
}

// Other views of the same memory then mark the texel's bytes.
void describe_hover(Ui& ui, const Texture& texture, const Viewport& viewport, ImVec2 pointer) {
  const TextureDescription& description = texture.description;
  const TexturePlane plane = texture.plane();
  const SamplePoint point = point_under(texture, viewport, pointer);
  std::string status = fmt::format("{} {}", plane.is_folded ? "index" : "at",
                                   fmt::join(std::span(point.at).first(description.rank), ", "));
  const double x = viewport.cell_x(pointer.x);
  const double y = viewport.cell_y(pointer.y);
  if (!description.copies() && plane.contains(x, y) && plane.covers(x, y)) {
    const Extent texel = plane.is_folded ? Extent{linear_index(texture.first_fetch(point).at[0])}
                                         : Extent{static_cast<int64_t>(x), static_cast<int64_t>(y)};
    const int64_t begin = description.offset_of_texel(0, texel);
    const int64_t size = texture.reads_in_parts() ? texture.elements.type.size_bytes()
                                                  : description.format.size_bytes();
    ui.set_hover({texture.elements.allocation, {begin, begin + size}});
    status += fmt::format("  ·  byte {}", format_count(begin));
  }
  ui.set_status(status + "  ·  drag the probe; pan with the right button");
}

void draw_texture_legend(const Ui& ui, const Area& area, const PaintedTexture& painted,
                         const Texture& texture, const ProbeReport* report) {
  const TextureLook& look = painted.look;
  const std::string source = ui.device().backend == Backend::cuda ? "hardware" : "model";
  std::string title =
      std::array<std::string, 3>{source + " value", "ideal value",
                                 source + " − ideal"}[static_cast<std::size_t>(look.picture)];
  if (look.in_color) {
    title += ", x y z as RGB";
  } else if (texture.lane_count() > 1) {
    title += ", " + texture.lane_name(look.lane);
  }
  if (texture.description.rank == 3 && !painted.labels.empty() && painted.slice.z >= 0) {
    title += fmt::format("; numbers of slice {}", painted.slice.z);
  }
  std::vector<LegendEntry> entries;
  if (report != nullptr && texture.description.levels > 1) {
    for (const bool is_coarser : {false, true}) {
      const LevelSteps& level = report->fetch.steps[is_coarser ? 1 : 0];
      if (level.weight == 0) continue;
      entries.emplace_back(fmt::format("taps on level {}", level.level), level_color(is_coarser));
    }
  }
  const Palette palette = ui.workspace().palette();
  if (painted.has_padding) entries.emplace_back("padding", palette.padding);
  if (painted.has_unwritten)
    entries.emplace_back(no_value_label(ui.workspace()), palette.unwritten);
  if (painted.has_nan) entries.emplace_back("NaN", palette.nan);
  if (painted.has_infinity) {
    entries.emplace_back("+Inf", palette.plus_infinity);
    entries.emplace_back("−Inf", palette.minus_infinity);
  }
  draw_legend(area, {{title, look.scale}}, entries);
}

class TextureView : public View {
 public:
  void toolbar(Ui& ui, int pane) override {
    const Texture* texture = texture_in(ui, pane);
    if (texture == nullptr || texture->description.resource == Resource::linear) return;
    ImGui::SameLine();
    const auto shown = static_cast<int>(texture_display(ui).pictures[pane]);
    if (const auto picked = segmented("Picture", {"Value", "Ideal", "Error"}, shown)) {
      ui.post(fmt::format("texture-view --pane {} --picture {}", pane + 1,
                          name_of(static_cast<TexturePicture>(*picked))));
    }
    tooltip("What each pixel's fetch returns, what unrounded arithmetic would, or the difference");
  }

  void draw(Ui& ui, int pane) override {
    const Texture* texture = texture_in(ui, pane);
    if (texture == nullptr) return;
    const TexturePlane plane = texture->plane();
    ImGui::SetCursorPos(ImGui::GetCursorPos() + axis_margin(plane));
    const Surface surface = take_surface("texture view", LeftDrag::is_the_views);
    const Area& area = surface.area;
    const Viewport viewport = look_over(ui, pane, surface, plane);
    if (surface.held) drag_probe(ui, *texture, surface, viewport);
    if (surface.hovered) describe_hover(ui, *texture, viewport, surface.pointer);
    if (ui.focus() == pane) nudge_probe(ui, *texture);

    const PaintedTexture* painted = paint(ui, picture_, area, pane, *texture, viewport);
    if (painted == nullptr) return;
    const ProbeReport* report = ask_probe(ui, report_, *texture);
    if (!surface.held) idle_loupe_.reset();
    ImGui::PushClipRect(area.min, area.max, true);
    draw_texels(area, *painted);
    if (report != nullptr) draw_probe(area, *painted, *report);
    ImGui::PopClipRect();
    draw_axes(area, *painted);
    if (report != nullptr) {
      draw_value_tag(area, *report);
      if (painted->texel_pixels() < px(labelled_texel_width))
        draw_loupe(ui, surface, pane, *report);
    }
    const Area beside{area.min, {idle_loupe_ ? idle_loupe_->area.min.x : area.max.x, area.max.y}};
    draw_texture_legend(ui, beside, *painted, *texture, report);
  }

 private:
  struct Loupe {
    Area area;
    Viewport viewport;
  };

  // A single row keeps a height that suits its labels, however wide its texels are.
  Viewport look_over(Ui& ui, int pane, const Surface& surface, const TexturePlane& plane) {
    Viewport viewport = rig_.over_cells(ui, pane, surface, plane.columns, plane.rows);
    if (!plane.is_row) return viewport;
    viewport.cell_height = std::clamp<double>(viewport.cell_width, px(72), px(150));
    viewport.top = 0.5 - surface.area.height() / (2 * viewport.cell_height);
    return viewport;
  }

  // A drag that starts in the loupe slides its picture under the probe, for small moves.
  void drag_probe(Ui& ui, const Texture& texture, const Surface& surface,
                  const Viewport& viewport) {
    const ImVec2 start = surface.area.min + surface.pressed_at;
    const bool in_loupe =
        idle_loupe_ && start.x >= idle_loupe_->area.min.x && start.y >= idle_loupe_->area.min.y;
    if (!in_loupe) return post_probe(ui, texture, point_under(texture, viewport, surface.pointer));
    const ImVec2 slide = surface.pointer - surface.pressed_at;
    if (slide.x == 0 && slide.y == 0) return;
    post_probe(ui, texture,
               point_under(texture, idle_loupe_->viewport, idle_loupe_->area.size() / 2 - slide));
  }

  // The probe's x and y are not in the key, so dragging it leaves the picture as it is.
  static const PaintedTexture* paint(Ui& ui, Painted<PaintedTexture>& picture, const Area& area,
                                     int pane, const Texture& texture, const Viewport& viewport) {
    const TextureDisplay& display = texture_display(ui);
    const TexturePicture shown = display.pictures[pane];
    const std::string key = key_of(
        ui.workspace().data_revision, texture.name, viewport, name_of(shown), display.lane,
        name_of(display.level), display.range.value_or(std::array<double, 2>{}),
        texture.probe.at[2], texture.probe.lod, name_of(colormap_of(ui.workspace(), texture)));
    return picture.draw(
        ui, area, key,
        [name = texture.name, shown, viewport, label_pixels = px(labelled_texel_width)](
            Engine& engine, PictureView view) {
          return paint_texture(engine, engine.workspace.get<Textures>().all.at(name), shown,
                               viewport, view, label_pixels);
        });
  }

  // In the corner, since the probe's surroundings are full of its taps.
  static void draw_value_tag(const Area& area, const ProbeReport& report) {
    const std::string text = shortened(
        fmt::format("{} = {}", report.call(), lanes_text(report.value())), area.width() - px(30));
    draw_tag({area.max.x - px(10), area.min.y + px(8)}, text, {1, 0});
  }

  // The texels around the probe, while those of the picture are too small to show the taps.
  void draw_loupe(Ui& ui, const Surface& surface, int pane, const ProbeReport& report) {
    const Area& area = surface.area;
    const float side = std::floor(px(200));
    if (area.width() < 2 * side || area.height() < side + px(130)) return;
    const Texture& texture = report.texture;
    const TexturePlane plane = texture.plane();
    const ImVec2 corner(area.max.x - px(10), area.max.y - px(10));
    const bool is_one_row = plane.is_row && report.fetch.steps[0].axes[1].texels[0] != border_index;
    const Area loupe{corner - ImVec2(side, is_one_row ? std::floor(side / 2) : side), corner};
    const auto [x, y] = plane.cell_of(texture.probe);
    const auto [across, down] = shown_slice(texture).cells;
    const double texel_pixels = side / 3.1;
    const Viewport viewport =
        Viewport::of({.fitted = false, .center_x = x, .center_y = y, .zoom = texel_pixels / across},
                     plane.columns, plane.rows, loupe.width(), loupe.height(), across / down);
    const PaintedTexture* painted = paint(ui, loupe_, loupe, pane, texture, viewport);
    if (painted == nullptr) return;
    ImGui::PushClipRect(loupe.min, loupe.max, true);
    draw_texels(loupe, *painted);
    draw_probe(loupe, *painted, report);
    ImGui::PopClipRect();
    draw_outline(loupe, theme().border, px(2));
    ui.mark("loupe", loupe);
    if (!surface.held) idle_loupe_ = {loupe, viewport};
  }

  CameraRig rig_;
  Painted<PaintedTexture> picture_;
  Painted<PaintedTexture> loupe_;
  std::optional<Loupe> idle_loupe_;  // as it was before the button went down
  Query<ProbeReport> report_;
};

}  // namespace

void add_texture_view(Parts& parts) { parts.add_view<TextureView>("texture", "Texture"); }

}  // namespace gridscope
