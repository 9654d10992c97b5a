#include "app/workspace/memsets/graph_export.hpp"

namespace gridscope {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result;
}

}  // namespace

std::string dot_source(const Workspace& workspace, const Graph& graph) {
  std::string dot = fmt::format("digraph \"{}\" {{\n  node [shape=box];\n", escaped(graph.name));
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const GraphNode& node = graph.nodes[i];
    dot += fmt::format("  n{} [label=\"{} ({})\\n{}\"{}];\n", i, escaped(node.name),
                       name_of(kind_of(node.action)), escaped(describe(workspace, node.current())),
                       node.enabled ? "" : ", style=dashed");
    for (const int before : node.after) dot += fmt::format("  n{} -> n{};\n", before, i);
  }
  for (const GraphRace& race : graph.races) {
    dot += fmt::format("  n{} -> n{} [label=race, color=red, dir=none, constraint=false];\n",
                       race.earlier, race.later);
  }
  return dot + "}\n";
}

}  // namespace gridscope
