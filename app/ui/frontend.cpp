#include "app/ui/frontend.hpp"

#include <imgui_impl_opengl3.h>
#include <implot.h>

#include "app/ui/shell/shell.hpp"
#include "app/workspace/presentation.hpp"

namespace gridscope {
namespace {

constexpr double presenting_scale = 1.35;

}  // namespace

Frontend::Frontend(Link& link, Renderer& renderer)
    : ui_(link, renderer),
      context_(ImGui::CreateContext()),
      plots_(ImPlot::CreateContext()),
      shell_(std::make_unique<Shell>()) {
  make_current();
  ImGuiIO& io = ImGui::GetIO();
  io.UserData = &ui_;
  io.IniFilename = io.LogFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // an idle window draws nothing
  io.ConfigDragClickToInputText = true;
  load_fonts();
  ImGui_ImplOpenGL3_Init("#version 430 core");
  ui_.refresh();
}

Frontend::~Frontend() {
  make_current();
  shell_.reset();
  ImGui_ImplOpenGL3_Shutdown();
  ImPlot::DestroyContext(plots_);
  ImGui::DestroyContext(context_);
}

void Frontend::make_current() {
  ImGui::SetCurrentContext(context_);
  ImPlot::SetCurrentContext(plots_);
}

void Frontend::draw(double scale, bool view_only, bool timings) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  ui_.refresh();
  if (ui_.workspace().get<Presenting>().on) scale *= presenting_scale;
  if (const std::pair style(ui_.workspace().theme, scale); styled_for_ != style) {
    apply_theme(style.first, scale);
    styled_for_ = style;
  }
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  ui_.begin_frame(timings);
  shell_->draw(ui_, view_only, frame_ms_);
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  const double ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  frame_ms_ = ms < frame_ms_ / 2 ? ms : std::lerp(frame_ms_, ms, 0.1);
}

std::vector<std::string> titles_of_panels() {
  std::vector<std::string> titles;
  for (const Parts::PanelKind& kind : all_parts().panels) {
    if (kind.place != Place::nowhere) titles.push_back(kind.title);
  }
  return titles;
}

}  // namespace gridscope
