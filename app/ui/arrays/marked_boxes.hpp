// Boxes of elements that a panel asks the views of their arrays to outline.
#pragma once

#include "app/ui/ui.hpp"

namespace gridscope {

// They last for as long as the panel marks them in every frame.
class MarkedBoxes {
 public:
  struct Box {
    std::string array;
    Index from;
    Index to;  // past its end

    bool operator==(const Box&) const = default;
  };

  void mark(Ui& ui, std::vector<Box> boxes) {
    if (!std::ranges::equal(boxes, fresh())) ui.redraw();
    boxes_ = std::move(boxes);
    frame_ = ImGui::GetFrameCount();
  }

  std::span<const Box> fresh() const {
    return std::span(boxes_).first(ImGui::GetFrameCount() - frame_ <= 1 ? boxes_.size() : 0);
  }

 private:
  std::vector<Box> boxes_;
  int frame_ = 0;
};

}  // namespace gridscope
