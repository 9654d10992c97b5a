#include "app/ui/guide/labels.hpp"

#include "app/ui/shell/layout.hpp"
#include "app/workspace/presentation.hpp"

namespace gridscope {
namespace {

void draw_arrow(ImVec2 from, ImVec2 tip) {
  const float length = std::hypot(tip.x - from.x, tip.y - from.y);
  if (length < 1) return;
  const ImVec2 along = (tip - from) * (px(1) / length);
  const ImVec2 across(-along.y, along.x);
  ImDrawList* draw = ImGui::GetWindowDrawList();
  for (const auto& [color, edge] :
       {std::pair(ink_on(theme().warning), 1.2F), std::pair(theme().warning, 0.0F)}) {
    const ImVec2 base = tip - along * (14 + edge);
    draw->AddLine(from, base + along, color, px(2.5F + 2 * edge));
    draw->AddTriangleFilled(tip + along * (2 * edge), base + across * (6 + 1.5F * edge),
                            base - across * (6 + 1.5F * edge), color);
  }
}

void draw_label(Ui& ui, const Area& views, const PictureLabel& label) {
  const auto place = [&](const auto& fractions) {
    return views.min + views.size() * ImVec2(fractions[0], fractions[1]);
  };
  const float wrap = views.width() * 0.6F;
  const ImVec2 padding(px(10), px(6));
  const ImVec2 half = ImGui::CalcTextSize(label.text.c_str(), nullptr, false, wrap) / 2 + padding;
  const ImVec2 wanted = place(label.at);
  const ImVec2 center(std::max(std::min(wanted.x, views.max.x - half.x), views.min.x + half.x),
                      std::max(std::min(wanted.y, views.max.y - half.y), views.min.y + half.y));
  if (!label.arrow_to.empty()) draw_arrow(center, place(label.arrow_to));
  if (label.text.empty()) return;
  ImDrawList* draw = ImGui::GetWindowDrawList();
  draw->AddRectFilled(center - half, center + half, theme().warning, px(6));
  draw->AddText(nullptr, 0, center - half + padding, ink_on(theme().warning), label.text.c_str(),
                nullptr, wrap + 1);
  ui.note_text(label.text);
}

}  // namespace

void draw_labels(Ui& ui, const Area& views) {
  const std::vector<PictureLabel>& labels = ui.workspace().get<PictureLabels>().all;
  if (labels.empty()) return;
  region(
      "labels", views, {}, 0,
      [&] {
        const UseFont font(Font::strong, body_size + 2);
        for (const PictureLabel& label : labels) draw_label(ui, views, label);
      },
      no_scrolling | ImGuiWindowFlags_NoInputs);
}

}  // namespace gridscope
