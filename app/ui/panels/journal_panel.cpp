// The commands that made the workspace, to read, copy or save as a script.
#include "app/ui/files.hpp"
#include "app/ui/panels/core_panels.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

class JournalPanel final : public Panel {
 public:
  void draw(Ui& ui) override {
    const SharedList<Journal::Entry>& entries = ui.published().journal.entries();
    if (entries.empty()) {
      return empty_state("The journal is empty", "Whatever you do is written here as commands.");
    }
    if (ImGui::BeginChild("lines", {-px(128), 0})) draw_lines(entries);
    ImGui::EndChild();
    ImGui::SameLine();
    ImGui::BeginGroup();
    if (button("Save as script…", "`gridscope run` replays it with no window")) {
      browse_to_save(ui, "Save the journal as a script", "journal.gs", "journal");
    }
    if (button("Copy all")) {
      std::string text;
      for (const Journal::Entry& entry : entries) text += entry.text() + '\n';
      ImGui::SetClipboardText(text.c_str());
    }
    ImGui::EndGroup();
  }

 private:
  void draw_lines(const SharedList<Journal::Entry>& entries) {
    const UseFont font(Font::mono, small_size + 1);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(3));
    const std::size_t digits = std::to_string(entries.size()).size();
    ImGuiListClipper clipper;
    for (clipper.Begin(entries.size()); clipper.Step();) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
        plain_text(fmt::format("{:>{}}", i + 1, digits), theme().faint);
        ImGui::SameLine(0, px(14));
        plain_text(shortened(entries[i].text(), ImGui::GetContentRegionAvail().x));
      }
    }
    ImGui::PopStyleVar();
    if (std::exchange(entries_seen_, entries.size()) != entries.size()) ImGui::SetScrollHereY(1);
  }

  int64_t entries_seen_ = 0;
};

}  // namespace

void add_journal_panel(Parts& parts) { parts.add_panel<JournalPanel>("Journal", Place::lower); }

}  // namespace gridscope
