// One ImGui context with the shell in it. It draws into whatever OpenGL has bound.
#pragma once

#include "app/ui/ui.hpp"

struct ImPlotContext;

namespace gridscope {

class Shell;

// Needs a current OpenGL context, from its construction to its end.
class Frontend {
 public:
  Frontend(Link& link, Renderer& renderer);
  Frontend(const Frontend&) = delete;
  Frontend& operator=(const Frontend&) = delete;
  ~Frontend();

  // ImGui's calls go to this context from now on.
  void make_current();
  // ImGui's IO has the size, the time and the input by now.
  void draw(double scale, bool view_only, bool timings);

  Ui& ui() { return ui_; }
  Shell& shell() { return *shell_; }

 private:
  Ui ui_;
  ImGuiContext* context_;
  ImPlotContext* plots_;
  std::unique_ptr<Shell> shell_;
  std::optional<std::pair<ThemeName, double>> styled_for_;
  double frame_ms_ = 0;
};

// Those that `panel` can name.
std::vector<std::string> titles_of_panels();

}  // namespace gridscope
