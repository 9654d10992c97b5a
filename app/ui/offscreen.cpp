#include "app/ui/offscreen.hpp"

#include "render/renderer.hpp"

namespace gridscope {

void Offscreen::draw(const Shot& shot) {
  frontend_.make_current();
  ImGui::GetIO().DisplaySize = ImVec2(shot.size.width, shot.size.height);
  ImGui::GetIO().DeltaTime = 1.0F / 60;
  framebuffer_.bind(shot.size.width, shot.size.height);
  frontend_.draw(shot.scale, shot.view_only, shot.timings);
  finish_drawing();
}

void Offscreen::settle(const Shot& shot) {
  constexpr int least_frames = 3;  // tables and scroll bars take their sizes from the frame before
  constexpr int most_frames = 12;
  for (int frame = 0; frame < most_frames; ++frame) {
    if (frame >= least_frames && !frontend_.ui().wants_frame()) break;
    draw(shot);
  }
}

Screenshot Offscreen::read() {
  const Renderer& renderer = frontend_.ui().renderer();
  return {framebuffer_.read(), renderer.name(), renderer.uses_interop(),
          renderer.reason_for_no_interop()};
}

}  // namespace gridscope
