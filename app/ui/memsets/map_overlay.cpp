#include "app/ui/memsets/map_overlay.hpp"

#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/known_part.hpp"
#include "gpu/memset/map_geometry.hpp"

namespace gridscope {
namespace {

// With as many digits as fit.
void draw_number(const Area& box, Number number, Rgba ink) {
  if (draw_cell_text(box, number.text(), ink)) return;
  if (!is_float(number.scalar)) {
    draw_cell_text(box, "…", ink);
    return;
  }
  for (const int digits : {4, 3, 2, 1}) {
    if (draw_cell_text(box, fmt::format("{:.{}g}", number.to_double(), digits), ink)) return;
  }
}

void draw_byte(const Area& box, const MapCell& cell) {
  const UseFont font(Font::mono, 10.5F);
  const std::string hex = format_hex({&cell.value, 1});
  const Rgba ink = with_alpha(ink_on(cell.color), cell.state == ByteState::unwritten ? 110 : 185);
  draw_whole_text(box.center(), hex, ink);
}

void draw_span(float left, float right, float y, const std::string& label) {
  ImDrawList* draw = ImGui::GetWindowDrawList();
  const UseFont font(Font::body, small_size);
  const ImVec2 size = text_size(label);
  const bool inside = size.x + px(24) < right - left;
  const float start = inside ? (left + right - size.x) / 2 : right + px(6);
  draw->AddLine({left, y}, {inside ? start - px(6) : right, y}, theme().faint);
  if (inside) draw->AddLine({start + size.x + px(6), y}, {right, y}, theme().faint);
  for (const float x : {left, right}) draw->AddLine({x, y - px(4)}, {x, y + px(4)}, theme().faint);
  draw_whole_text({start + size.x / 2, y}, label, theme().dim);
}

void add_fields(std::vector<LegendEntry>& entries, const Type& type, const Palette& palette) {
  const int count = type.is_struct() ? static_cast<int>(type.fields().size()) : type.lane_count();
  for (int i = 0; i < std::min<int>(count, palette.categories.size()); ++i) {
    const std::string name = type.is_struct() ? type.fields()[i].name : type.lane_name(i);
    entries.emplace_back(name.empty() ? type.name() : name, palette.category(i));
  }
}

bool has_holes(const Type& type) {
  int64_t used_bytes = 0;
  for (const Lane lane : type.lanes()) used_bytes += size_of(lane.scalar);
  return used_bytes < type.size_bytes();
}

std::vector<LegendEntry> color_entries(const Workspace& workspace, const MapNotes& notes,
                                       const MapSurvey* survey) {
  const MapLabels& labels = notes.labels;
  const Palette& palette = labels.style.palette;
  std::vector<LegendEntry> entries;
  if (labels.style.coloring == MapColoring::state) {
    for (const ByteState state : labels.states) {
      entries.emplace_back(describe(state), color_of(state, palette));
    }
  } else if (labels.style.coloring == MapColoring::field) {
    add_fields(entries, notes.target.array.type, palette);
  } else if (labels.style.coloring == MapColoring::value) {
    if (labels.has_nan) entries.emplace_back("NaN", palette.nan);
    if (labels.has_infinity) entries.emplace_back("+Inf", palette.plus_infinity);
    if (labels.has_infinity) entries.emplace_back("−Inf", palette.minus_infinity);
  } else if (survey != nullptr) {
    if (survey->has_more_writers) entries.emplace_back("earlier events reuse the colours", Rgba{0});
    for (const EventId id : survey->writers) {
      if (id > workspace.present()) continue;
      const EventRef held = workspace.event(id);
      const Event& event = *held;
      // A lone memset is named after its array, so its value says more.
      const bool by_value =
          event.name == notes.target.name && event.accesses.size() == 1 && event.accesses[0].fill;
      const std::string name =
          by_value ? fmt::format("memset 0x{:X}", event.accesses[0].fill->value) : event.name;
      entries.emplace_back(fmt::format("{} · {}", format_count(id), name), palette.category(id));
    }
  }
  return entries;
}

}  // namespace

void MapOverlay::draw_values() const {
  const MapRect& rect = notes.labels.rect;
  const Viewport& view = notes.viewport;
  const bool shows_bytes = view.cell_width >= px(15) && view.cell_height >= px(30);
  const double split = shows_bytes ? 1 - std::max(px(14) / view.cell_height, 0.3) : 1;
  const std::span<const MapCell> cells = notes.labels.cells;
  for (int64_t i = 0; i < std::ssize(cells); ++i) {
    const MapCell& cell = cells[i];
    if (cell.byte < 0) continue;
    const int64_t column = i % rect.columns;
    const int64_t x = rect.left + column;
    const int64_t y = rect.top + i / rect.columns;
    const bool is_written = cell.state != ByteState::unwritten;
    const int size = cell.byte_in_scalar < 0 ? 0 : size_of(cell.scalar);
    if (shows_bytes && size != 1 && (size > 0 || is_written)) {
      draw_byte(area_of_cells(area, view, x, y + split, x + 1, y + 0.94), cell);
    }
    if (size == 0 || (cell.byte_in_scalar > 0 && column > 0)) continue;
    const auto scalar =
        cells.subspan(i, std::min<int64_t>(size - cell.byte_in_scalar, rect.columns - column));
    if (std::ranges::count(scalar, ByteState::unwritten, &MapCell::state) == std::ssize(scalar)) {
      continue;
    }
    const double inset = shows_bytes && size > 1 ? (1 - split) / 3 : 0;
    const Area box =
        area_of_cells(area, view, x, y + inset, x + scalar.size(), y + (size > 1 ? split : 1));
    draw_number(box, {cell.scalar, cell.bits}, ink_on(scalar[scalar.size() / 2].color));
  }
}

std::optional<Area> MapOverlay::outline(const Footprint& footprint, Rgba color,
                                        std::string_view label, uint32_t fill_alpha) const {
  constexpr int64_t most_boxes = 600;
  const Viewport& view = notes.viewport;
  const auto cell = [](double at, int64_t most) {
    return static_cast<int64_t>(std::clamp<double>(at, 0, most));
  };
  // A refused memset may reach far below the last row.
  const int64_t most_rows = (int64_t{1} << 60) / notes.grid.row_bytes;
  const CellBox within{cell(view.cell_x(-px(8)), notes.grid.row_bytes),
                       cell(view.cell_y(-px(8)), most_rows),
                       cell(view.cell_x(area.width() + px(8)) + 1, notes.grid.row_bytes),
                       cell(view.cell_y(area.height() + px(8)) + 1, most_rows)};
  const std::vector<CellBox> boxes = boxes_of(notes.grid, footprint, within, most_boxes);
  std::optional<Area> first;
  for (const auto& [left, top, right, bottom] : boxes) {
    const Area box = area_of_cells(area, view, left, top, right, bottom);
    ImGui::GetWindowDrawList()->AddRectFilled(box.min, box.max, with_alpha(color, fill_alpha));
    draw_outline(box, color, boxes.size() > 32 ? px(1) : px(2));
    if (!first || box.min.y < first->min.y) first = box;
  }
  if (!first || label.empty()) return first;
  const float room = text_size(label).x + px(14);
  // Above the first row is the ruler.
  const bool is_at_top = first->min.y <= area.min.y + view.pixel_y(0) + 1;
  draw_tag({std::max(std::min(first->min.x + px(4), area.max.x - room), area.min.x + px(4)),
            std::max(first->min.y - px(is_at_top ? 20 : 3), area.min.y + px(46))},
           label, {0, 1}, color);
  return first;
}

void MapOverlay::underline(int64_t byte, Rgba color) const {
  if (notes.viewport.cell_width < px(6) || notes.viewport.cell_height < px(12)) return;
  const int64_t column = notes.grid.column_of(byte);
  const int64_t row = notes.grid.row_of(byte);
  const Area cell = area_of_cells(area, notes.viewport, column, row, column + 1, row + 1);
  ImGui::GetWindowDrawList()->AddRectFilled({cell.min.x, cell.max.y - px(2)},
                                            {cell.max.x, cell.max.y + px(3)}, color);
}

void MapOverlay::draw_finding(const Finding& finding) const {
  const int64_t column = notes.grid.column_of(finding.offset_bytes);
  const int64_t row = notes.grid.row_of(finding.offset_bytes);
  const ImVec2 at = area_of_cells(area, notes.viewport, column, row, column, row).min;
  const Rgba color = theme().of(finding.severity);
  ImDrawList* draw = ImGui::GetWindowDrawList();
  draw->AddCircleFilled(at, px(8.5F), theme().panel);
  draw->AddCircleFilled(at, px(7), color);
  {
    const UseFont font(Font::strong, small_size);
    draw->AddText(at - text_size("!") / 2, ink_on(color), "!");
  }
  const Area badge{at - ImVec2(px(8), px(8)), at + ImVec2(px(8), px(8))};
  Ui::current().mark("badge " + finding.kind, badge);
  if (ImGui::IsMouseHoveringRect(badge.min, badge.max)) tooltip(finding.message, finding.kind);
}

void MapOverlay::draw_gaps(const Tally& unwritten) const {
  const MapGrid& grid = notes.grid;
  const CellBox all{0, 0, grid.row_bytes, grid.rows()};
  for (const Footprint& gap : unwritten.pieces) {
    for (const auto& [left, top, right, bottom] : boxes_of(grid, gap, all, 4)) {
      const Area box = area_of_cells(area, notes.viewport, left, top, right, bottom);
      if (std::min(box.size().x, box.size().y) >= px(3)) continue;
      const ImVec2 margin(px(6), px(6));
      ImDrawList* draw = ImGui::GetWindowDrawList();
      draw->AddRect(box.min - margin, box.max + margin, rgba(0, 0, 0, 170), px(7), 0, px(4));
      draw->AddRect(box.min - margin, box.max + margin, theme().warning, px(7), 0, px(2));
      Ui::current().mark("gap", box);
    }
  }
}

void MapOverlay::draw_dimensions() const {
  const Rows rows = notes.target.rows();
  if (rows.pitch_bytes != notes.grid.row_bytes || rows.width_bytes >= rows.pitch_bytes) return;
  const auto below = [&](int64_t width_bytes) {
    return area_of_cells(area, notes.viewport, 0, 0, width_bytes, notes.grid.rows());
  };
  const Area width = below(rows.width_bytes);
  const Area pitch = below(rows.pitch_bytes);
  draw_span(width.min.x, width.max.x, width.max.y + px(13),
            "width " + count_of(rows.width_bytes, "byte"));
  draw_span(pitch.min.x, pitch.max.x, pitch.max.y + px(29),
            "pitch " + count_of(rows.pitch_bytes, "byte"));
}

Area MapOverlay::draw_map_rulers() const {
  const MapGrid grid = notes.grid;
  const auto offset_of = [grid](int64_t row) {
    return format_count(std::max<int64_t>(row * grid.row_bytes - grid.lead_bytes, 0));
  };
  return draw_rulers(area, notes.viewport,
                     {static_cast<double>(grid.row_bytes), "byte in row", true, true},
                     {static_cast<double>(grid.rows()), "offset", false, true, offset_of});
}

void MapOverlay::draw_map_legend(const Area& free, const Workspace& workspace,
                                 const MapSurvey* survey) const {
  const MapStyle& style = notes.labels.style;
  const Palette& palette = style.palette;
  const Type& type = notes.target.array.type;
  std::vector<LegendEntry> entries = color_entries(workspace, notes, survey);
  if (survey == nullptr || survey->coverage.unwritten.bytes > 0) {
    entries.emplace_back(describe(ByteState::unwritten), palette.unwritten);
  }
  const std::string gaps = gap_label(workspace, workspace.arrays.at(notes.target.name));
  if (survey == nullptr || survey->coverage.padding_bytes > 0 || has_holes(type)) {
    entries.emplace_back(gaps, palette.padding);
  }
  if (survey != nullptr && survey->coverage.padding_written_bytes > 0) {
    entries.emplace_back(gaps + ", written",
                         written_padding(palette, color_of(ByteState::memset, palette)));
  }
  if (notes.target.extent().size() < notes.grid.size_bytes) {
    entries.emplace_back("outside " + notes.target.name, palette.inactive);
    if (!notes.labels.states.empty()) {
      entries.emplace_back("outside, written",
                           written_outside(palette, color_of(ByteState::memset, palette)));
    }
  }
  std::vector<LegendScale> scales;
  if (style.coloring == MapColoring::value && !style.as_image && !notes.labels.states.empty()) {
    scales.push_back({type.is_struct() ? "value" : name_of(type.scalar()), style.scale});
  }
  draw_legend(free, scales, entries);
}

}  // namespace gridscope
