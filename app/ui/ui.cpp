#include "app/ui/ui.hpp"

namespace gridscope {
namespace {

struct HeldModifiers {
  ImGuiKeyChord now = 0;
  ImGuiKeyChord before = 0;  // in the frame before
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
  if (ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup))
    return false;
  // In a slow frame, a key may go down and its modifier come up.
  const ImGuiKeyChord held = ImGui::GetIO().KeyMods | current().shared<HeldModifiers>().before;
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
  auto& modifiers = shared<HeldModifiers>();
  modifiers = {ImGui::GetIO().KeyMods, modifiers.now};
  if (record) record.emplace();
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) ++presses_;
}

}  // namespace gridscope
