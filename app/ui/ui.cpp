#include "app/ui/ui.hpp"

#include <imgui_internal.h>

namespace gridscope {
namespace {

struct Keyboard {
  ImGuiKeyChord modifiers = 0;
  ImGuiKeyChord modifiers_before = 0;  // in the frame before
  bool had_popup = false;  // when the frame began; the key that closes it is no shortcut
};

}  // namespace

Ticket Ui::post(std::string lines) {
  redraw();
  return link_.post(std::move(lines));
}

Ticket Ui::post_latest(const std::string& key, std::string lines) {
  redraw();
  return link_.post(std::move(lines),
                    {Gesture::Kind::replaces, fmt::format("{} {}", presses_, key)});
}

bool Ui::pressed(ImGuiKeyChord keys) {
  const auto& keyboard = current().shared<Keyboard>();
  if (ImGui::GetIO().WantTextInput || keyboard.had_popup) return false;
  // In a slow frame, a key may go down and its modifier come up.
  const ImGuiKeyChord held = ImGui::GetIO().KeyMods | keyboard.modifiers_before;
  return held == (keys & ImGuiMod_Mask_) &&
         ImGui::IsKeyPressed(static_cast<ImGuiKey>(keys & ~ImGuiMod_Mask_));
}

void Ui::mark(std::string_view name) {
  if (record) mark(name, {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()});
}

void Ui::mark(std::string_view name, const Area& area) {
  if (!record) return;
  record->landmarks[std::string(name)] = area;
  record->landmarks[fmt::format("{}/{}", scope_, name)] = area;
}

void Ui::note_text(std::string_view text) {
  if (record) record->transcript.append(text).push_back('\n');
}

void Ui::begin_frame(bool timings) {
  shows_timings_ = timings;
  wants_frame_ = false;
  hover_ = std::exchange(next_hover_, {});
  status_.clear();
  auto& keyboard = shared<Keyboard>();
  keyboard.modifiers_before = std::exchange(keyboard.modifiers, ImGui::GetIO().KeyMods);
  keyboard.had_popup = !GImGui->OpenPopupStack.empty();
  // ImGui does this only with its keyboard navigation, which would take the arrow keys.
  if (ImGui::IsKeyPressed(ImGuiKey_Escape) && keyboard.had_popup &&
      ImGui::GetTopMostPopupModal() == nullptr && !ImGui::GetIO().WantTextInput) {
    ImGui::ClosePopupToLevel(0, true);
  }
  if (record) record.emplace();
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) ++presses_;
}

}  // namespace gridscope
