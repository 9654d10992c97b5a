// The panels that belong to no one subject.
#pragma once

#include "app/ui/panel.hpp"

namespace gridscope {

void add_element_panel(Parts& parts);
void add_findings_panel(Parts& parts);
void add_console_panel(Parts& parts);
void add_journal_panel(Parts& parts);
void add_file_browser(Parts& parts);
void add_consent_dialog(Parts& parts);
void add_palette_dialog(Parts& parts);

struct PaletteRequest {
  bool asked = false;
};

struct ConsoleState {
  bool wants_focus = false;
  std::string offered_line;  // for the user to finish
  std::string last_line;     // that was typed there

  // The console shows the errors of its own lines, so nothing else need.
  bool has_last_word(const Ui& ui) const {
    return !ui.published().log.empty() && ui.published().log.back().line == last_line;
  }
};

// Brings the console forward, ready for typing.
void focus_console(Ui& ui);

}  // namespace gridscope
