// The inspector's sections for a graph: its selected node, new nodes, its instance and exports.
#include "app/ui/files.hpp"
#include "app/ui/memsets/memset_fields.hpp"
#include "app/ui/memsets/memset_parts.hpp"
#include "app/ui/memsets/shared.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/workspace/memsets/graph_export.hpp"

namespace gridscope {
namespace {

const Graph* focused_graph(const Ui& ui) {
  return ui.workspace().get<Graphs>().all.find(ui.focused_pane().subject);
}

std::string flag(std::string_view name, const std::string& text) {
  return fmt::format("--{}={}", name, quote(text));
}

// Each of these draws a node's fields, and returns the flag of one that was changed, or "".

std::string node_rows(const Workspace& workspace, const MemsetAction& action) {
  const Array* array = workspace.arrays.find(action.array);
  if (array == nullptr) return {};
  std::string change;
  if (const auto text = text_row("Value", fmt::format("0x{:X}", action.memset.value))) {
    change = flag("value", *text);
  }
  if (const auto edit = memset_rows(*array, action.memset)) {
    change = flag(name_of(edit->field), edit->text);
  }
  if (!violation_of(action.memset, workspace.allocation_of(*array).size_bytes)) {
    draw_effect(*array, action.memset);
  }
  return change;
}

std::string node_rows(const Workspace& workspace, const CopyAction& action) {
  const Array* from = workspace.arrays.find(action.from);
  const Array* to = workspace.arrays.find(action.to);
  if (from == nullptr || to == nullptr) return {};
  std::string change;
  const auto row = [&](const char* label, const char* name, int64_t value, const char* unit) {
    if (const auto text = text_row(label, std::to_string(value), unit)) change = flag(name, *text);
  };
  row("Width", "width", action.source.width_bytes, "bytes");
  row("Height", "height", action.source.rows, "rows");
  row("From offset", "from-offset", action.source.offset_bytes - from->layout.offset_bytes,
      "bytes");
  row("To offset", "to-offset", action.destination.offset_bytes - to->layout.offset_bytes, "bytes");
  return change;
}

std::optional<std::string> array_row(const char* label, const Words& names,
                                     const std::string& name) {
  const auto picked = choice_row(label, names, std::ranges::find(names, name) - names.begin());
  return picked ? std::optional(names[*picked]) : std::nullopt;
}

std::string node_rows(const Workspace& workspace, const KernelAction& action) {
  const Words names = workspace.arrays.names();
  std::string change;
  if (const auto op = choice_row("Operation", action.op)) change = flag("op", name_of(*op));
  if (const auto text = text_row("Value", action.value)) change = flag("value", *text);
  if (reads_input(action.op)) {
    if (const auto name = array_row("Reads", names, action.in)) change = flag("in", *name);
  }
  if (const auto name = array_row("Writes", names, action.out)) change = flag("out", *name);
  return change;
}

class NodePanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override {
    const Graph* graph = focused_graph(ui);
    return graph != nullptr && graph->find(graph->selected) != nullptr;
  }

  void draw(Ui& ui) override {
    const Workspace& workspace = ui.workspace();
    const Graph& graph = *focused_graph(ui);
    const GraphNode& node = *graph.find(graph.selected);
    const std::string names = quote(graph.name) + " " + quote(node.name);
    const UseId id(names);
    strong_text(shortened(node.name, ImGui::GetContentRegionAvail().x - px(80)));
    ImGui::SameLine();
    chip(name_of(kind_of(node.action)), color_of(kind_of(node.action), workspace.palette()));
    hint(describe(workspace, node.current()));

    if (graph.instantiated) {
      if (const auto picked = choice_row("Change", {"instance", "graph"}, edits_graph_ ? 1 : 0)) {
        edits_graph_ = *picked == 1;
      }
      tooltip(
          "CUDA allows only some changes to an instance. A change to the graph drops the "
          "instance.");
    }
    const bool updates = graph.instantiated && !edits_graph_;
    const std::string change =
        std::visit([&](const auto& one) { return node_rows(workspace, one); },
                   updates ? node.current() : node.action);
    if (!change.empty()) {
      ui.post(fmt::format("graph {} {} {}", updates ? "update" : "edit", names, change));
    }
    if (const auto on =
            switch_row("Enabled", node.enabled,
                       "A disabled node does nothing, and still orders its neighbours")) {
      ui.post(fmt::format("graph {} {}", *on ? "enable" : "disable", names));
    }
    if (button("Show its bytes", "Opens the memory map of the array that it writes")) {
      ui.post(fmt::format("show {} --view memory --pane {}", quote(written_array(node.current())),
                          ui.focus() == 0 ? 2 : 1));
    }
    ImGui::SameLine();
    if (button("Remove", "Removes the node and its edges")) ui.post("graph remove " + names);
  }

 private:
  bool edits_graph_ = false;
};

class GraphPanel final : public Panel {
 public:
  bool applies(const Ui& ui) const override { return focused_graph(ui) != nullptr; }

  void draw(Ui& ui) override {
    const Graph& graph = *focused_graph(ui);
    draw_new_node(ui, graph);
    const UseDisabled disabled(graph.nodes.empty());
    subheading("Whole graph");
    if (button("Instantiate", "A new instance, with no updates and every node enabled")) {
      ui.post("graph instantiate " + quote(graph.name));
    }
    same_line_if_fits(px(80));
    if (button("Export…", "As .dot for Graphviz, or as .cu")) {
      browse_to_save(ui, "Export the graph", graph.name + ".dot",
                     "graph export " + quote(graph.name));
    }
    same_line_if_fits(px(110));
    if (button("Copy as CUDA", "A source file that builds and launches this graph"))
      copy(ui, graph);
    if (!error_.empty()) notice(Severity::error, error_);
    hint("Drag from a node's dot to another node to add an edge. A right click removes one.");
  }

 private:
  void draw_new_node(Ui& ui, const Graph& graph) {
    const Words names = ui.workspace().arrays.names();
    subheading("New node");
    if (names.empty()) return hint("Nodes work on arrays. Open a file, or `alloc` one.");
    if (std::exchange(graph_, graph.name) != graph.name && !graph.nodes.empty()) {
      writes_ = written_array(graph.nodes.back().action);
      reads_ = written_array(graph.nodes.front().action);
    }
    for (std::string* name : {&writes_, &reads_}) {
      if (std::ranges::count(names, *name) == 0)
        *name = name == &writes_ ? names.front() : names.back();
    }
    writes_ = array_row("Writes", names, writes_).value_or(writes_);
    reads_ = array_row("Copies from", names, reads_).value_or(reads_);
    const std::array<std::pair<std::string, std::string>, 3> kinds{
        {{"memset", flag("of", writes_) + " --value 0"},
         {"copy", flag("from", reads_) + " " + flag("to", writes_)},
         {"kernel", flag("out", writes_) + " --op iota"}}};
    const bool follows = graph.find(graph.selected) != nullptr;
    for (const auto& [kind, flags] : kinds) {
      if (kind != "memset") same_line_if_fits(px(80));
      if (!button("Add " + kind, follows ? "After the selected node" : "")) continue;
      ui.post(fmt::format("graph {0} {1} {2} {3} {4}\ngraph select {1} {2}", kind,
                          quote(graph.name), free_node_name(graph, kind), flags,
                          follows ? flag("after", graph.selected) : ""));
    }
  }

  void copy(const Ui& ui, const Graph& graph) {
    try {
      ImGui::SetClipboardText(cuda_source(ui.workspace(), graph).c_str());
      error_.clear();
    } catch (const Error& error) {
      error_ = error.what();
    }
  }

  std::string graph_;  // the one that the two choices were made for
  std::string writes_;
  std::string reads_;
  std::string error_;
};

}  // namespace

void add_graph_panel(Parts& parts) {
  parts.add_panel<NodePanel>("Graph node", Place::inspector);
  parts.add_panel<GraphPanel>("Graph", Place::inspector);
}

}  // namespace gridscope
