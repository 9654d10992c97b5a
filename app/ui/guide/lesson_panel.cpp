#include "app/ui/guide/lesson_panel.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/ui/files.hpp"
#include "app/ui/guide/prose.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

void draw_heading(Ui& ui, const LessonState& state) {
  const float buttons = 2 * ImGui::GetFrameHeight();
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - buttons;
  ImGui::AlignTextToFramePadding();
  dim_text(shortened(state.lesson->title, right - px(20)));
  ImGui::SameLine(right);
  if (icon_button("Handout", Icon::file, "Save this lesson as an HTML handout")) {
    browse_to_save(ui, "Save a handout", state.lesson->name + ".html", "lesson export");
  }
  ImGui::SameLine(0, 0);
  if (icon_button("Close", Icon::close, "Close the lesson")) ui.post("lesson close");

  const int steps = std::ssize(state.lesson->steps);
  const float pitch = (ImGui::GetContentRegionAvail().x + px(3)) / steps;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  for (int i = 0; i < steps; ++i) {
    const ImVec2 at = corner + ImVec2(i * pitch, 0);
    ImGui::GetWindowDrawList()->AddRectFilled(
        at, at + ImVec2(std::max(pitch - px(3), 1.0F), px(3)),
        i <= state.position ? theme().accent : theme().hovered, px(2));
  }
  ImGui::Dummy({0, px(8)});
}

void draw_verdict(const LessonState& state) {
  if (state.guess.empty()) return;
  if (state.guessed_right())
    return paragraph("You predicted " + state.guess + ", and that is right.", theme().accent);
  paragraph(fmt::format("You predicted {}, and it is {}.", state.guess, state.answer),
            theme().warning);
}

}  // namespace

void LessonPanel::draw(Ui& ui) {
  const auto& state = ui.workspace().get<LessonState>();
  ui.set_scope("Lesson");
  draw_heading(ui, state);
  if (ImGui::BeginChild("text", {0, -ImGui::GetFrameHeightWithSpacing() - px(4)}))
    draw_step(ui, state);
  ImGui::EndChild();
  draw_buttons(ui, state);
  if (!state.revealed && !state.step().check.empty()) watch_task(ui);
}

void LessonPanel::draw_step(Ui& ui, const LessonState& state) {
  const std::string key = key_of(state.lesson->name, state.position, state.revealed);
  const bool is_new = std::exchange(drawn_key_, key) != key;
  if (is_new) {
    guess_ = state.guess;
    ImGui::SetScrollY(0);
  }
  {
    const UseFont font(Font::strong, large_size);
    paragraph(state.step().title);
  }
  ImGui::Spacing();
  draw_prose(state.prompt);
  if (state.revealed) {
    if (state.reveal.empty() && state.guess.empty()) return;
    ImGui::Separator();
    ImGui::Spacing();
    draw_verdict(state);
    draw_prose(state.reveal);
    if (is_new) ImGui::SetScrollHereY(1);
  } else if (!state.step().prediction.empty()) {
    ImGui::SetNextItemWidth(-1);
    ImGui::InputTextWithHint("##guess", "Your prediction", &guess_);
    ui.mark("Prediction");
    if (ImGui::IsItemDeactivatedAfterEdit() && !guess_.empty()) {
      const bool is_all = state.step().check.empty() && ImGui::IsKeyPressed(ImGuiKey_Enter);
      ui.post("lesson guess " + quote(guess_) + (is_all ? "\nlesson show" : ""));
    }
  }
}

void LessonPanel::draw_buttons(Ui& ui, const LessonState& state) {
  const auto move = [&](const char* line) {
    if (ui.is_done(moved_)) moved_ = ui.post(line);
  };
  {
    const UseDisabled first(state.position == 0);
    if (button("Back", "To the step before", "Page Up") ||
        (state.position > 0 && Ui::pressed(ImGuiKey_PageUp))) {
      move("lesson back");
    }
  }
  ImGui::SameLine();
  if (button("Reset", "Start this step again")) move("lesson reset");
  const bool ends = state.revealed && state.is_last();
  const bool has_task = !state.step().check.empty();
  const char* label = ends ? "Finish" : state.revealed ? "Next" : has_task ? "Show me" : "Reveal";
  ImGui::SameLine();
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x -
                       text_size(label).x - px(20));
  const bool clicked = state.revealed || !has_task ? primary_button(label) : button(label);
  tooltip(has_task && !state.revealed ? "The lesson does it for you" : "Go on", "Page Down");
  if (clicked || Ui::pressed(ImGuiKey_PageDown)) move(ends ? "lesson close" : "lesson next");
}

void LessonPanel::watch_task(Ui& ui) {
  // Not in the middle of a drag, which may pass through the answer.
  if (ImGui::IsAnyMouseDown() || !ui.is_done(moved_)) return;
  const bool* done = done_.get(ui, key_of(ui.workspace().revision), task_is_done);
  if (done != nullptr && *done && done_.is_current()) moved_ = ui.post("lesson show");
}

void LessonPanel::draw_highlight(Ui& ui) {
  const auto& state = ui.workspace().get<LessonState>();
  if (!state.lesson || state.revealed || state.step().highlight.empty()) return;
  if (!ui.record) {
    ui.record.emplace();
    return ui.redraw();
  }
  const auto found = ui.record->landmarks.find(state.step().highlight);
  if (found == ui.record->landmarks.end() || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup))
    return;
  const Area& control = found->second;
  ui.mark("Highlight", control);
  for (const auto& [width, alpha] : {std::pair(7, 60), std::pair(2, 255)}) {
    ImGui::GetForegroundDrawList()->AddRect(
        control.min - ImVec2(px(3), px(3)), control.max + ImVec2(px(3), px(3)),
        with_alpha(theme().warning, alpha), px(6), 0, px(width));
  }
}

}  // namespace gridscope
