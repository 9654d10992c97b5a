#include "app/ui/widgets/painted.hpp"

#include "render/renderer.hpp"

namespace gridscope {

PictureSlot::PictureSlot()
    : picture_(std::make_shared<Picture>()), shown_(std::make_unique<ShownPicture>()) {}

PictureSlot::~PictureSlot() = default;

std::function<PictureView(Device&)> PictureSlot::provider(const Area& area) const {
  return [picture = picture_, width = area.width(), height = area.height()](Device& device) {
    const int64_t size_bytes = int64_t{width} * height * sizeof(Pixel);
    // With room to grow, since dragging a seam changes the size in every frame.
    if (picture->buffer.size_bytes() < size_bytes) {
      picture->buffer = device.allocate(size_bytes + size_bytes / 4);
    }
    picture->width = width;
    picture->height = height;
    return picture->view();
  };
}

void PictureSlot::take_painted(Ui& ui) {
  try {
    ui.renderer().show(picture_->view(), *shown_);
  } catch (const Error& error) {
    // The worker meets the same failure in its next job, and the window then says so.
    if (error.kind() != ErrorKind::device_lost) throw;
  }
}

void PictureSlot::draw(const Area& area, const std::string& error) const {
  ImDrawList* draw = ImGui::GetWindowDrawList();
  draw->PushClipRect(area.min, area.max, true);
  if (error.empty()) {
    const GlTexture& texture = shown_->shaded;
    draw->AddImage(texture.name.get(), area.min, area.min + ImVec2(texture.width, texture.height));
  } else {
    Ui::current().note_text(error);
    const float width = std::min<float>(area.width() - px(24), px(480));
    const ImVec2 size = ImGui::CalcTextSize(error.c_str(), nullptr, false, width);
    draw->AddText(nullptr, 0, area.center() - size / 2, theme().warning, error.c_str(), nullptr,
                  width);
  }
  draw->PopClipRect();
}

}  // namespace gridscope
