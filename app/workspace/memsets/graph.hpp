// A CUDA graph as the workspace keeps it: nodes, edges, and the state of its instance.
#pragma once

#include "app/workspace/memsets/action.hpp"

namespace gridscope {

struct GraphNode {
  std::string name;
  Action action;
  std::vector<int> after;  // positions of the nodes that it depends on

  // These belong to the instance, and instantiating resets them.
  std::optional<Action> update;
  bool enabled = true;
  EventId last_event = 0;  // of its latest run

  const Action& current() const { return update ? *update : action; }
};

// Two nodes that conflict with no path between them.
struct GraphRace {
  int earlier = 0;
  int later = 0;
  Finding finding;
};

// Any change to its nodes or edges drops its instance.
struct Graph {
  static constexpr const char* kind = "graph";
  static constexpr int most_nodes = 1024;

  std::string name;
  std::vector<GraphNode> nodes;  // each after those that it depends on; steps run in this order
  bool instantiated = false;
  int next_step = 0;  // the nodes before it have run in the launch that is being stepped
  int64_t launches = 0;
  std::vector<GraphRace> races;  // races_of, as of its last change
  std::string selected;          // a node's name; there may be no such node

  const GraphNode* find(std::string_view node) const;
  int position_of(std::string_view node) const;  // refuses a name that is not there

  // Adds the node, or replaces the action of the one that has its name.
  void put(const std::string& node, Action action);
  void remove(std::string_view node);
  void connect(std::string_view from, std::string_view to);  // refuses a cycle
  void disconnect(std::string_view from, std::string_view to);
  void drop_instance();
};

struct Graphs {
  Catalog<Graph> all;
};

// A node whose arrays are gone is refused at the next launch, and until then touches nothing.
std::vector<Access> accesses_if_valid(const Workspace& workspace, const Action& action);

inline constexpr std::size_t most_graph_races = 256;

// From the edges alone, among the enabled nodes. It stops once it has most_graph_races.
std::vector<GraphRace> races_of(const Workspace& workspace, const Graph& graph);

}  // namespace gridscope
