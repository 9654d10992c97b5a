// The inspector's section for a memory map as a whole: what has been written, and what has not.
#include "app/ui/memsets/draft.hpp"
#include "app/ui/memsets/memset_parts.hpp"
#include "app/ui/memsets/shared.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/known_part.hpp"

namespace gridscope {
namespace {

struct Share {
  std::string label;
  int64_t bytes;
  Pattern pattern;
};

// A share that is not empty is never too thin to see.
void draw_shares(std::span<const Share> shares) {
  const float least = px(4);
  float room = ImGui::GetContentRegionAvail().x;
  ImGui::Dummy({room, px(12)});
  double total = 0;
  for (const Share& share : shares) {
    total += share.bytes;
    room -= share.bytes > 0 ? least : 0;
  }
  ImVec2 at = ImGui::GetItemRectMin();
  for (const Share& share : shares) {
    if (share.bytes == 0) continue;
    const float width = least + room * share.bytes / total;
    draw_swatch({at, at + ImVec2(width, px(12))}, share.pattern);
    at.x += width;
  }
  for (const Share& share : shares) {
    if (share.bytes == 0) continue;
    legend_item({share.label, share.pattern});
    const std::string count = count_of(share.bytes, "byte");
    ImGui::SameLine();
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x -
                         text_size(count).x);
    plain_text(count);
  }
}

void draw_verdict(Ui& ui, const std::string& name, const ArrayCoverage& coverage) {
  if (const int64_t byte = coverage.unwritten.first_byte; byte >= 0) {
    if (link_text(fmt::format("The first gap is at byte {}", format_count(byte)), "Shows it")) {
      ui.post(fmt::format("map {} --reveal {}", quote(name), byte));
    }
  } else if (coverage.unknown_bytes == 0) {
    hint(coverage.padding_written_bytes == 0 && coverage.padding_bytes > 0
             ? "Every element byte is written, and no padding."
             : "Every element byte is written.");
  }
}

class CoveragePanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Pane& pane = ui.focused_pane();
    return pane.view == "memory" && ui.workspace().arrays.find(pane.subject) != nullptr;
  }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    const std::string& name = ui.focused_pane().subject;
    if (const MapSurvey* survey = survey_in(ui, ui.focus())) {
      const ArrayCoverage& counts = survey->coverage;
      const Palette palette = workspace.palette();
      const Rgba written = color_of(ByteState::memset, palette);
      const std::string gaps = gap_label(workspace, workspace.arrays.at(name));
      draw_shares(std::array<Share, 5>{
          {{"written", counts.written_bytes, {theme().accent}},
           {"unknown", counts.unknown_bytes, {color_of(ByteState::unknown, palette)}},
           {"never written", counts.unwritten.bytes, palette.unwritten},
           {gaps + ", written", counts.padding_written_bytes, written_padding(palette, written)},
           {gaps, counts.padding_bytes - counts.padding_written_bytes, palette.padding}}});
      draw_verdict(ui, name, counts);
    }
    const int64_t row_bytes = map_grid_of(workspace, workspace.arrays.at(name)).row_bytes;
    if (const auto text = text_row("Map rows", std::to_string(row_bytes), "bytes", "the pitch")) {
      ui.post(
          fmt::format("map {} --row-bytes={}", quote(name), text->empty() ? "0" : quote(*text)));
    }
    editor_button(ui, "Memset editor", workspace.arrays.at(name));
  }
};

}  // namespace

void add_coverage_panel(Parts& parts) {
  parts.add_panel<CoveragePanel>("Coverage", Place::inspector);
}

}  // namespace gridscope
