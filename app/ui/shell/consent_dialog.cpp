// Asks before a script writes a file. The worker waits for the answer.
#include "app/ui/panels/core_panels.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace gridscope {
namespace {

class ConsentDialog final : public Panel {
 public:
  void draw(Ui& ui) override {
    Consent& consent = ui.link().consent();
    const std::optional<Consent::Question> question = consent.question();
    bool open = question.has_value();
    Consent::Answer answer = Consent::Answer::no;
    dialog("Let this script write a file?", open, {px(600), 0}, [&] {
      if (!question) return;
      fact("Script", question->script.string());
      fact(question->replaces ? "Replaces" : "Writes", question->file.string(), {},
           question->replaces ? theme().warning : 0);
      hint("Stopping takes back all that the script has done to the workspace.");
      ImGui::Spacing();
      if (button("Write this file")) answer = Consent::Answer::this_file;
      ImGui::SameLine();
      if (button("Write all its files", "Until this script ends", "Ctrl+Enter") ||
          ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Enter)) {
        answer = Consent::Answer::every_file;
      }
      ImGui::SameLine();
      if (primary_button("Stop the script") || answer != Consent::Answer::no) open = false;
    });
    if (question && !open) consent.answer(answer);
  }
};

}  // namespace

void add_consent_dialog(Parts& parts) { parts.add_panel<ConsentDialog>("Consent", Place::nowhere); }

}  // namespace gridscope
