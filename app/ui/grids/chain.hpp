// The way from coordinates down to bytes, as rows of a panel.
#pragma once

#include "app/ui/grids/grid_readings.hpp"

namespace gridscope {

// Rows that hang on one line, each worked out from the one above.
class Chain {
 public:
  Chain() { ImGui::Indent(px(16)); }
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;
  ~Chain() { ImGui::Unindent(px(16)); }

  void link(std::string_view label, std::string_view tip) {
    ImDrawList* draw = ImGui::GetWindowDrawList();
    const ImVec2 dot =
        ImGui::GetCursorScreenPos() + ImVec2(-px(12), ImGui::GetTextLineHeight() / 2 + 1);
    if (last_) {
      draw->AddLine(*last_ + ImVec2(-0.5F, px(5)), dot - ImVec2(0.5F, px(6)),
                    with_alpha(theme().accent, 110), px(1));
    }
    draw->AddCircleFilled(dot, px(3), theme().accent);
    last_ = dot;
    row_label(label);
    tooltip(tip);
  }

 private:
  std::optional<ImVec2> last_;
};

void value_and_note(const std::string& value, const std::string& note);
// A link to the byte, in a view of its array.
void draw_address(Ui& ui, const PoolAddress& at);

// From the root of a VDB down to the selected voxel's bit and its value.
void draw_tree_chain(Ui& ui, const SelectionReport& report);

}  // namespace gridscope
