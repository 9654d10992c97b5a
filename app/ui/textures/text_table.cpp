#include "app/ui/textures/text_table.hpp"

#include "app/ui/widgets/text.hpp"

namespace gridscope {
namespace {

void draw_row(const std::vector<TextColumn>& columns, const TextRow& row, bool is_heading) {
  const float room = ImGui::GetContentRegionAvail().x;
  float shares = 0;
  for (const TextColumn& column : columns) shares += column.share;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float height = px(18);
  ImGui::Dummy({room, height});
  ImDrawList* draw = ImGui::GetWindowDrawList();
  if (is_heading) {
    draw->AddLine(corner + ImVec2(0, height - 1), corner + ImVec2(room, height - 1),
                  theme().border);
  }
  std::string tip = row.tip;
  float left = corner.x;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const UseFont font(is_heading || i == 0 ? Font::body : columns[i].font, small_size + 0.5F);
    const bool is_last = i + 1 == row.cells.size();
    const float width = is_last ? corner.x + room - left : room * columns[i].share / shares;
    const std::string shown = shortened(row.cells[i], width - (is_last ? 0 : px(4)));
    if (shown != row.cells[i]) tip.insert(0, row.cells[i] + (tip.empty() ? "" : "\n"));
    const Rgba own = i == 0 ? row.label_color : row.color;
    const Rgba ink = own != 0 ? own : is_heading || i == 0 ? theme().dim : theme().text;
    Ui::current().note_text(row.cells[i]);
    draw->AddText({std::floor(left), std::floor(corner.y + (height - ImGui::GetFontSize()) / 2)},
                  ink, shown.data(), shown.data() + shown.size());
    left += width;
  }
  tooltip(tip);
}

}  // namespace

void text_table(const std::vector<TextColumn>& columns, const std::vector<TextRow>& rows) {
  TextRow heading;
  for (const TextColumn& column : columns) heading.cells.push_back(column.title);
  ImGui::BeginGroup();
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  if (!std::ranges::all_of(heading.cells, &std::string::empty)) draw_row(columns, heading, true);
  for (const TextRow& row : rows) draw_row(columns, row, false);
  ImGui::PopStyleVar();
  ImGui::EndGroup();
}

}  // namespace gridscope
