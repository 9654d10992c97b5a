// The "memory" view: an allocation's bytes in rows at their pitch.
#include "app/commands/memsets/action_arguments.hpp"
#include "app/ui/guide/labels.hpp"
#include "app/ui/memsets/draft.hpp"
#include "app/ui/memsets/map_overlay.hpp"
#include "app/ui/memsets/memset_parts.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/arrays/appearance.hpp"
#include "app/workspace/known_part.hpp"
#include "gpu/memset/map_geometry.hpp"

namespace gridscope {
namespace {

// The element that holds the byte, or the byte alone.
ByteRange element_around(const Array& array, int64_t byte) {
  const ElementLocator::Hit hit = ElementLocator(array.layout).locate(byte);
  const int64_t begin = byte - hit.byte_in_element;
  return {begin, begin + (hit.flat < 0 ? 1 : array.layout.element_bytes)};
}

std::string name_of_byte(const Target& target, int64_t byte, const char* gaps) {
  const ArrayView& array = target.array;
  const ElementLocator::Hit hit = ElementLocator(array.layout).locate(byte);
  if (hit.flat < 0) {
    const ByteRange extent = target.extent();
    return byte >= extent.begin && byte < extent.end ? gaps : "outside " + target.name;
  }
  const std::string element =
      fmt::format("{}[{}]", target.name, fmt::join(array.layout.index_of_flat(hit.flat), ", "));
  for (int i = 0; i < array.type.lane_count(); ++i) {
    const Lane lane = array.type.lanes()[i];
    const int64_t into = hit.byte_in_element - lane.offset_bytes;
    if (into < 0 || into >= size_of(lane.scalar)) continue;
    const std::string name = array.type.lane_name(i);
    return name.empty() ? element : fmt::format("{}.{}", element, name);
  }
  return "padding in " + element;
}

// All that the picture depends on; a selection or a preview leaves it alone.
std::string picture_key(const Workspace& workspace, const Array& array, const Viewport& viewport) {
  const Appearance look = appearance_of(workspace, array);
  return key_of(workspace.data_revision, array.name, viewport, px(1),
                int(coloring_of(workspace, array)), map_grid_of(workspace, array).row_bytes,
                int(look.colormap), look.range.value_or(std::array{0.0, 0.0}), look.logarithmic,
                look.band, look.rgb);
}

// The selected node of a graph in view, or else the event that has been sought.
Highlight standing_highlight(const Workspace& workspace) {
  for (const Pane& pane : workspace.panes) {
    const Graph* graph = workspace.get<Graphs>().all.find(pane.subject);
    const GraphNode* node = graph != nullptr ? graph->find(graph->selected) : nullptr;
    if (node != nullptr) return highlight_of(workspace, *node);
  }
  if (workspace.cursor == 0 || workspace.cursor == workspace.present()) return {};
  return highlight_of(*workspace.event(workspace.cursor));
}

void draw_highlight(const MapOverlay& overlay, const Highlight& highlight,
                    AllocationId allocation) {
  constexpr int most_accesses = 64;
  int drawn = 0;
  for (const Access& access : highlight.accesses | std::views::reverse) {
    if (access.allocation != allocation || drawn++ >= most_accesses) continue;
    const std::string label = highlight.label + (access.writes() ? "" : " reads");
    overlay.outline(access.footprint, access.writes() ? theme().text : theme().dim,
                    drawn == 1 ? label : "");
  }
}

void draw_draft(const MapOverlay& overlay, const Memset& memset) {
  const bool refused = violation_of(memset, overlay.notes.grid.size_bytes).has_value();
  const Footprint asked = attempted_footprint(memset);
  overlay.outline(asked, refused ? theme().error : theme().selection,
                  refused ? "CUDA refuses this" : count_of(asked.size_bytes(), "byte"), 50);
  // What lies past the allocation is what must go.
  const Footprint allocation{0, overlay.notes.grid.size_bytes};
  if (!refused || asked.size_bytes() == 0 || asked.slices > 1) return;
  for (const Footprint& outside : uncovered_bytes(asked, {&allocation, 1}, every_piece).pieces) {
    overlay.outline(outside, theme().error, {}, 150);
  }
}

void draw_findings(Ui& ui, const MapOverlay& overlay, const Array& array) {
  constexpr int most_badges = 32;
  const Workspace& workspace = ui.workspace();
  int drawn = 0;
  for (const Finding& finding : findings_in(ui)) {
    if (finding.offset_bytes < 0 || finding.event > workspace.cursor) continue;
    const Array* subject = workspace.arrays.find(finding.subject);
    if (subject == nullptr || subject->allocation != array.allocation) continue;
    overlay.draw_finding(finding);
    if (++drawn == most_badges) return;
  }
}

class MemoryView final : public View {
 public:
  void toolbar(Ui& ui, int pane) override {
    const Workspace& workspace = ui.workspace();
    const Array* array = workspace.arrays.find(workspace.panes[pane].subject);
    if (array == nullptr) return;
    const auto names = names_of(MapColoring{});
    const Words choices(names.begin(), names.end());
    const auto chosen = static_cast<int>(coloring_of(workspace, *array));
    ImGui::SameLine();
    if (const auto picked = segmented("Colour by", choices, chosen)) {
      ui.post(fmt::format("map {} --color {}", quote(array->name), choices[*picked]));
    }
    ImGui::SameLine();
    editor_button(ui, "Memset", *array);
  }

  void draw(Ui& ui, int pane) override {
    const Workspace& workspace = ui.workspace();
    const Array* array = workspace.arrays.find(workspace.panes[pane].subject);
    if (array == nullptr) return;
    const MapGrid grid = map_grid_of(workspace, *array);
    if (grid.size_bytes == 0) return empty_state("No bytes", "This array is empty.");

    if (!ImGui::IsMouseDown(0) || ImGui::IsMouseClicked(0)) {
      const ImGuiIO& io = ImGui::GetIO();
      draws_memset_ = workspace.allocation_of(*array).owner.empty() &&
                      (draft_for(workspace, *array) != nullptr || io.KeyShift || io.KeyCtrl);
    }
    const Surface surface = take_surface(
        "memory view", draws_memset_ ? LeftDrag::is_the_views : LeftDrag::moves_camera);
    const Viewport viewport = viewport_of(ui, pane, surface, grid);
    const MapNotes* notes = painted_.draw(
        ui, surface.area, picture_key(workspace, *array, viewport),
        [name = array->name, viewport, label_pixels = px(17)](Engine& engine, PictureView picture) {
          const Array& now = engine.workspace.arrays.at(name);
          return MapNotes{target_of(engine.workspace, now), map_grid_of(engine.workspace, now),
                          viewport, paint_memory(engine, now, viewport, picture, label_pixels)};
        });
    if (notes == nullptr || notes->target.name != array->name) return;

    const MapOverlay overlay{surface.area, *notes};
    ui.mark("memory map",
            area_of_cells(surface.area, notes->viewport, 0, 0, grid.row_bytes, grid.rows()));
    const MapSurvey* survey = survey_in(ui, pane);
    ImGui::PushClipRect(surface.area.min, surface.area.max, true);
    const Area free = draw_under_rulers([&] { return overlay.draw_map_rulers(); },
                                        [&] {
                                          overlay.draw_values();
                                          overlay.draw_dimensions();
                                          if (survey != nullptr)
                                            overlay.draw_gaps(survey->coverage.unwritten);
                                        });
    draw_outlines(ui, overlay, *array);
    draw_findings(ui, overlay, *array);
    overlay.draw_map_legend(free, workspace, survey);
    ImGui::PopClipRect();
    if (notes->grid.size_bytes == grid.size_bytes) follow_pointer(ui, surface, *notes, *array);
  }

 private:
  // The camera looks at what the rulers and the legend leave of the area.
  Viewport viewport_of(Ui& ui, int pane, Surface surface, const MapGrid& grid) {
    const ImVec2 size = surface.area.size();
    const float ruler = text_size(format_count(grid.size_bytes)).x;
    const ImVec2 before(std::min(ruler, size.x / 4), std::min(px(12), size.y / 8));
    surface.area = {surface.area.min + before,
                    surface.area.max - ImVec2(0, std::min(px(84), size.y / 4))};
    surface.pointer -= before;
    Viewport viewport =
        rig_.over_cells(ui, pane, surface, grid.row_bytes, grid.rows(), grid.cell_aspect);
    viewport.left -= before.x / viewport.cell_width;
    viewport.top -= before.y / viewport.cell_height;
    return viewport;
  }

  static void draw_outlines(Ui& ui, const MapOverlay& overlay, const Array& array) {
    const Workspace& workspace = ui.workspace();
    const Highlight* pointed = pointed_at(ui);
    draw_highlight(overlay, pointed != nullptr ? *pointed : standing_highlight(workspace),
                   array.allocation);
    const MemsetDraft* draft = draft_for(workspace, array);
    if (draft != nullptr && draft->shown) draw_draft(overlay, draft->action.memset);
    place_label_targets(ui, array.name, overlay.area, [&](const LabelTarget& target) {
      const std::optional<Index> index = target.element_in(array.layout);
      if (!index) return std::optional<Area>();
      return overlay.outline({array.layout.offset_of(*index), array.layout.element_bytes},
                             theme().warning);
    });
    if (ui.hover().allocation == array.allocation) {
      const auto box = overlay.outline(footprint_of(ui.hover().bytes), theme().text);
      if (box) ui.mark("hovered bytes", *box);
    }
    const Array* selected = workspace.arrays.find(workspace.selection.array);
    if (selected == nullptr || selected->allocation != array.allocation) return;
    const int64_t byte = workspace.selection.offset_bytes;
    overlay.outline(footprint_of(element_around(*selected, byte)), theme().selection);
    overlay.underline(byte, theme().selection);
  }

  void follow_pointer(Ui& ui, const Surface& surface, const MapNotes& notes, const Array& array) {
    const Viewport& view = notes.viewport;
    if (draws_memset_ && surface.held && ImGui::IsMouseDragging(0, px(4))) {
      return drag_memset(ui, surface, notes, array);
    }
    dragged_.clear();
    const int64_t byte =
        notes.grid.byte_at(view.cell_x(surface.pointer.x), view.cell_y(surface.pointer.y));
    if (surface.clicked) {
      ui.post(byte < 0 ? "select" : fmt::format("select {} --offset {}", quote(array.name), byte));
    }
    if (!surface.hovered || byte < 0) return;
    if (draws_memset_) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeNWSE);
    ui.set_hover({array.allocation, element_around(array, byte)});

    const Workspace& workspace = ui.workspace();
    if (std::string key = key_of(workspace.data_revision, array.name, byte); key != story_key_) {
      story_key_ = std::move(key);
      story_ = story_of(workspace.allocation_of(array), byte, workspace.cursor, array.from);
    }
    ui.set_status(fmt::format(
        "byte {}   {}   {}{}", format_count(byte),
        name_of_byte(notes.target, byte, gap_label(workspace, array)), describe(story_.state),
        story_.writer == 0 ? "" : "   last writer " + label_of(*workspace.event(story_.writer))));
  }

  void drag_memset(Ui& ui, const Surface& surface, const MapNotes& notes, const Array& array) {
    const MapGrid& grid = notes.grid;
    const auto nearest_byte = [&](ImVec2 at) {
      const auto within = [](double cell, int64_t count) {
        return static_cast<int64_t>(std::clamp<double>(cell, 0, count - 1));
      };
      const int64_t cell = within(notes.viewport.cell_y(at.y), grid.rows()) * grid.row_bytes +
                           within(notes.viewport.cell_x(at.x), grid.row_bytes);
      return std::clamp<int64_t>(cell - grid.lead_bytes, 0, grid.size_bytes - 1);
    };
    // The camera may zoom during the drag.
    if (dragged_.empty()) anchor_byte_ = nearest_byte(surface.pressed_at);
    const Workspace& workspace = ui.workspace();
    const MemsetDraft* open = draft_for(workspace, array);
    MemsetDraft draft = open != nullptr ? *open : new_draft(workspace, array);
    const DragShape shape = ImGui::GetIO().KeyCtrl ? DragShape::run : DragShape::rectangle;
    draft.action.memset = memset_between(grid, anchor_byte_, nearest_byte(surface.pointer), shape,
                                         draft.action.memset);
    if (std::string line = "preview " + spell(workspace, draft); line != dragged_) {
      dragged_ = std::move(line);
      ui.post_latest("memset", dragged_);
    }
  }

  CameraRig rig_;
  Painted<MapNotes> painted_;
  bool draws_memset_ = false;  // it does not change while the button is down
  std::string dragged_;        // the line that this drag posted last
  int64_t anchor_byte_ = 0;
  std::string story_key_;
  ByteStory story_;
};

}  // namespace

void add_memory_view(Parts& parts) { parts.add_view<MemoryView>("memory", "Memory"); }

}  // namespace gridscope
