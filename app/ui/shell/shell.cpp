#include "app/ui/shell/shell.hpp"

#include "app/ui/panels/core_panels.hpp"

namespace gridscope {
namespace {

// In pixels. A small window shrinks its sides, and forgets nothing.
float fitted(float length, float most_pixels) {
  return std::round(std::max(std::min(px(length), most_pixels), std::min(px(36), most_pixels)));
}

}  // namespace

void Shell::draw(Ui& ui, bool view_only, double frame_ms) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({});
  ImGui::SetNextWindowSize(screen);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2());
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, theme().bar);
  ImGui::Begin("gridscope", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | no_scrolling |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleColor();
  ImGui::PopStyleVar(3);
  if (view_only) {
    panes_.draw(ui, {{}, screen}, layout, false);
  } else {
    const Area body{{0, std::round(ImGui::GetFrameHeight() + px(14))},
                    {screen.x, screen.y - std::round(px(25))}};
    ui.set_scope("Menu");
    region(
        "top", {{}, {screen.x, body.min.y}}, {px(12), px(7)}, theme().bar,
        [&] { top_bar_.draw(ui, layout, frame_ms); }, no_scrolling);
    draw_body(ui, body);
    ui.set_scope("Status");
    region(
        "status", {{0, body.max.y}, screen}, {px(14), px(6)}, theme().bar,
        [&] { messages_.draw_status(ui); }, no_scrolling);
    messages_.draw_device_loss(ui);
    panels_.draw_dialogs(ui);
    if (Ui::pressed(ImGuiKey_GraveAccent)) focus_console(ui);
  }
  ImGui::End();
}

void Shell::draw_body(Ui& ui, const Area& body) {
  const float gap = std::round(px(4));
  const float left = fitted(layout.objects_width, body.width() * 0.22F);
  const float right = body.max.x - fitted(layout.inspector_width, body.width() * 0.4F);
  const float lower = body.max.y - fitted(layout.lower_height, body.height() * 0.7F);
  const Area views{{left + gap, body.min.y}, {right - gap, lower - gap}};

  panels_.follow(ui.workspace());
  ui.set_scope("Objects");
  region("objects", {body.min, {left, views.max.y}}, {px(8), px(6)}, theme().panel,
         [&] { objects_.draw(ui); });
  panes_.draw(ui, views, layout, true);
  region("inspector", {{right, body.min.y}, body.max}, {px(14), px(6)}, theme().panel,
         [&] { panels_.draw_inspector(ui); });
  panels_.draw_lower(ui, {{0, lower}, {views.max.x, body.max.y}});

  const auto resize = [](float& length, float now_pixels, float pull) {
    if (pull != 0) length = std::max(now_pixels + pull, 0.0F) / px(1);
  };
  resize(
      layout.objects_width, left,
      drag_seam("Objects seam", Seam::upright, {{left, body.min.y}, {views.min.x, views.max.y}}));
  resize(layout.inspector_width, body.max.x - right,
         -drag_seam("Inspector seam", Seam::upright,
                    {{views.max.x, body.min.y}, {right, body.max.y}}));
  resize(layout.lower_height, body.max.y - lower,
         -drag_seam("Lower seam", Seam::level, {{0, views.max.y}, {views.max.x, lower}}));

  if (ui.shared<ConsoleState>().has_last_word(ui)) messages_.dismiss_refusal(ui);
  messages_.draw_refusal(ui, views);
}

}  // namespace gridscope
