// The inspector's section for the memset that is being drafted.
#include "app/commands/memsets/action_arguments.hpp"
#include "app/commands/subject.hpp"
#include "app/ui/memsets/memset_fields.hpp"
#include "app/ui/memsets/memset_parts.hpp"
#include "app/ui/memsets/shared.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/memsets/graph_export.hpp"
#include "gpu/memset/memset_value.hpp"

namespace gridscope {
namespace {

void preview(Ui& ui, const MemsetDraft& draft) {
  ui.post("preview " + spell(ui.workspace(), draft));
}

// A typed value such as -1.5f brings the element size that it needs.
void take_value(Ui& ui, MemsetDraft draft, const std::string& text, Scalar scalar) {
  draft.value = text;
  Memset& memset = draft.action.memset;
  try {
    if (!read_whole_number(text)) {
      const int64_t size = std::max(natural_element_bytes(text, scalar), memset.element_bytes);
      memset = converted(memset, memset.call, size);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the command says why it is no number
  }
  preview(ui, draft);
}

void draw_arguments(Ui& ui, const MemsetDraft& draft, const Array& array) {
  const Memset& memset = draft.action.memset;
  if (const auto call = choice_row("Call", memset.call)) {
    const int64_t size = std::min<int64_t>(size_of(array.type.scalar()), 4);
    preview(ui, {{array.name, converted(memset, *call, size)}, draft.value});
  }
  if (const auto text = text_row("Value", draft.value)) {
    take_value(ui, draft, *text, array.type.scalar());
  }
  if (const auto edit = memset_rows(array, memset)) {
    ui.post("preview " + spell(ui.workspace(), draft, edit->field, edit->text));
  }
  hint(form_of(memset.call).units);
}

void draw_violation(Ui& ui, const MemsetDraft& draft, const Array& array,
                    const Violation& violation) {
  notice(Severity::error, "CUDA refuses this: " + violation.rule + ".");
  if (!violation.nearest) return;
  MemsetDraft mended = draft;
  field_of(mended.action.memset, violation.field) = *violation.nearest;
  Memset shown = counted_from(array, mended.action.memset);
  if (button(fmt::format("Set {} to {}", lower_case(label_of(violation.field)),
                         field_of(shown, violation.field)),
             "The nearest value that keeps this rule")) {
    preview(ui, mended);
  }
}

void add_to_graph(Ui& ui, const MemsetDraft& draft) {
  const Workspace& workspace = ui.workspace();
  const auto shown = std::ranges::find(workspace.panes, "graph", &Pane::view);
  const Graph* existing =
      shown != workspace.panes.end() ? workspace.get<Graphs>().all.find(shown->subject) : nullptr;
  Graph fresh{.name = "graph"};
  for (int number = 2; find_subject(workspace, fresh.name) != nullptr; ++number) {
    fresh.name = fmt::format("graph{}", number);
  }
  const Graph& graph = existing != nullptr ? *existing : fresh;
  const std::string line = fmt::format("graph memset {} {} --of {}", quote(graph.name),
                                       free_node_name(graph, "memset"), spell(workspace, draft));
  ui.post(existing != nullptr ? line
                              : fmt::format("graph new {0}\n{1}\nshow {0} --pane {2}", graph.name,
                                            line, ui.focus() == 0 ? 2 : 1));
}

void draw_actions(Ui& ui, const MemsetDraft& draft, bool refused) {
  const UseDisabled disabled(refused);
  if (primary_button("Run", "Makes this call on the device")) {
    ui.post("memset " + spell(ui.workspace(), draft));
  }
  ImGui::SameLine();
  if (button("Copy as CUDA", "A source file with one function that makes this call")) {
    ImGui::SetClipboardText(cuda_source(ui.workspace(), draft.action).c_str());
  }
  const UseDisabled no_node(draft.action.memset.call != MemsetCall::node);
  same_line_if_fits(px(100));
  if (button("Add to graph", "As a node of the graph in view, or of a new one")) {
    add_to_graph(ui, draft);
  }
}

class MemsetEditor final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Workspace& workspace = ui.workspace();
    const auto& draft = workspace.get<MemoryMaps>().draft;
    return draft && workspace.arrays.find(draft->action.array) != nullptr &&
           std::ranges::count(workspace.panes, draft->action.array, &Pane::subject) > 0 &&
           ui.focused_pane().view != "graph";
  }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    const MemsetDraft& draft = *workspace.get<MemoryMaps>().draft;
    const Array& array = workspace.arrays.at(draft.action.array);
    const Memset& memset = draft.action.memset;
    const auto violation = violation_of(memset, workspace.allocation_of(array).size_bytes);
    const std::vector<Finding>* findings = nullptr;
    if (!violation) {
      findings = review_.get(
          ui, key_of(workspace.data_revision, spell(workspace, draft)),
          [action = draft.action](Engine& engine) { return review(engine.workspace, action); });
    }
    draw_arguments(ui, draft, array);
    draw_actions(ui, draft, violation || !review_.error().empty());
    if (violation) return draw_violation(ui, draft, array, *violation);
    if (findings == nullptr) {
      if (!review_.error().empty()) notice(Severity::error, review_.error());
      return;
    }
    for (const Finding& finding : *findings) notice(finding.severity, finding.message);
    draw_effect(array, memset);
    if (memset.call == MemsetCall::node) draw_node_parameters(array, memset);
  }

 private:
  Query<std::vector<Finding>> review_;
};

}  // namespace

void add_memset_editor(Parts& parts) { parts.add_panel<MemsetEditor>("Memset", Place::inspector); }

}  // namespace gridscope
