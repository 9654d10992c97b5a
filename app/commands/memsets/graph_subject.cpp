// Graphs as a subject: their names, their races, and their form in a capture.
#include "app/commands/memsets/action_json.hpp"
#include "app/commands/memsets/memset_commands.hpp"
#include "app/workspace/memsets/graph.hpp"

namespace gridscope {
namespace {

Json save(Engine& engine, CaptureWriter& /*writer*/) {
  Json saved;
  for (const Graph& graph : engine.workspace.get<Graphs>().all) {
    Json nodes = Json::array();
    for (const GraphNode& node : graph.nodes) {
      nodes.push_back({{"name", node.name},
                       {"action", save_action(node.action)},
                       {"after", node.after},
                       {"update", node.update ? save_action(*node.update) : Json()},
                       {"enabled", node.enabled},
                       {"last_event", node.last_event}});
    }
    saved.push_back({{"name", graph.name},
                     {"nodes", std::move(nodes)},
                     {"instantiated", graph.instantiated},
                     {"next_step", graph.next_step},
                     {"launches", graph.launches},
                     {"selected", graph.selected}});
  }
  return saved;
}

Graph load_graph(const Workspace& workspace, const Json& saved) {
  Graph graph{.name = saved.at("name"),
              .instantiated = saved.at("instantiated"),
              .next_step = saved.at("next_step"),
              .launches = saved.at("launches"),
              .selected = saved.at("selected")};
  const auto require = [&](bool holds, const char* what) {
    if (!holds) refuse("graph '{}' is damaged: it has {}", graph.name, what);
  };
  require(saved.at("nodes").size() <= Graph::most_nodes, "too many nodes");
  for (const Json& entry : saved.at("nodes")) {
    GraphNode node{.name = entry.at("name"),
                   .action = load_action(workspace, entry.at("action")),
                   .after = entry.at("after").get<std::vector<int>>(),
                   .enabled = entry.at("enabled"),
                   .last_event = entry.at("last_event")};
    if (!entry.at("update").is_null()) node.update = load_action(workspace, entry.at("update"));
    const auto* set = std::get_if<MemsetAction>(&node.action);
    require(set == nullptr || set->memset.call == MemsetCall::node, "a stream call for a node");
    for (const int before : node.after) {
      require(before >= 0 && before < std::ssize(graph.nodes), "an edge from no earlier node");
    }
    require(node.last_event >= 0 && node.last_event <= workspace.present(),
            "an event that does not exist");
    require(graph.find(node.name) == nullptr, "two nodes of one name");
    graph.nodes.push_back(std::move(node));
  }
  require(
      graph.next_step == 0 || (graph.next_step > 0 && graph.next_step < std::ssize(graph.nodes)),
      "a step outside its nodes");
  return graph;
}

void load(Workspace& workspace, const Json& saved, CaptureReader& /*reader*/) {
  for (const Json& entry : saved) {
    Graph graph = load_graph(workspace, entry);
    check_new_name(workspace, graph.name);
    graph.races = races_of(workspace, graph);
    workspace.edit<Graphs>().all.put(std::move(graph));
  }
}

std::vector<Finding> findings(const Workspace& workspace) {
  std::vector<Finding> all;
  for (const Graph& graph : workspace.get<Graphs>().all) {
    for (const GraphRace& race : graph.races) all.push_back(race.finding);
  }
  return all;
}

bool uses(const Action& action, const std::string& array) {
  const auto* copy = std::get_if<CopyAction>(&action);
  const auto* kernel = std::get_if<KernelAction>(&action);
  return written_array(action) == array || (copy != nullptr && copy->from == array) ||
         (kernel != nullptr && kernel->in == array);
}

void check_unused(const Workspace& workspace, const std::string& array) {
  for (const Graph& graph : workspace.get<Graphs>().all) {
    for (const GraphNode& node : graph.nodes) {
      if (!uses(node.action, array) && !uses(node.current(), array)) continue;
      refuse("node '{}' of graph '{}' uses '{}'; remove the node or free the graph first",
             node.name, graph.name, array);
    }
  }
}

}  // namespace

Subject graph_subject() {
  return {
      .key = "graphs",
      .title = "Graphs",
      .names = [](const Workspace& workspace) { return workspace.get<Graphs>().all.names(); },
      .describe =
          [](const Workspace& workspace, const std::string& name) {
            const std::size_t count = workspace.get<Graphs>().all.at(name).nodes.size();
            return fmt::format("{} node{}", count, count == 1 ? "" : "s");
          },
      .views = [](const Workspace&, const std::string&) { return Words{"graph"}; },
      .findings = findings,
      .remove = [](Engine& engine,
                   const std::string& name) { engine.workspace.edit<Graphs>().all.erase(name); },
      .check_unused = check_unused,
      .save = save,
      .load = load};
}

}  // namespace gridscope
