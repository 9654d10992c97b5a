// The window's colours, fonts and spacing.
#pragma once

#include <imgui.h>

#include "gpu/core/finding.hpp"
#include "gpu/picture/palette.hpp"

namespace gridscope {

struct Theme {
  Rgba bar;      // the menu bar, the status bar and the seams between panes
  Rgba panel;    // behind everything else
  Rgba raised;   // controls, and cards on a panel
  Rgba hovered;  // the same under the pointer
  Rgba border;
  Rgba text;
  Rgba dim;    // labels and units
  Rgba faint;  // what does not apply
  Rgba accent;
  Rgba selection;  // outlines on pictures
  Rgba error;
  Rgba warning;
  Rgba note;

  Rgba of(Severity severity) const { return std::array{error, warning, note}[int(severity)]; }
};

// That of the frame being drawn.
const Theme& theme();

// A length at 96 dots an inch, in this frame's pixels.
inline float px(float length) { return length * ImGui::GetStyle().FontScaleDpi; }

enum class Font { body, strong, mono };

inline constexpr float body_size = 14.5F;
inline constexpr float small_size = 12.5F;
inline constexpr float large_size = 19;

// Sets the font until the end of the scope.
class UseFont {
 public:
  explicit UseFont(Font font, float size = body_size);
  UseFont(const UseFont&) = delete;
  UseFont& operator=(const UseFont&) = delete;
  ~UseFont() { ImGui::PopFont(); }
};

void load_fonts();
void apply_theme(ThemeName name, float scale);

}  // namespace gridscope
