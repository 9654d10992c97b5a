#include "app/workspace/memsets/graph.hpp"

#include <numeric>
#include <set>

#include "app/analysis/races.hpp"

namespace gridscope {
namespace {

// Keeps the nodes at these positions, in this order, with the edges among them.
void rearrange(std::vector<GraphNode>& nodes, std::span<const int> order) {
  std::vector<int> moved_to(nodes.size(), -1);
  for (int i = 0; i < std::ssize(order); ++i) moved_to[order[i]] = i;
  std::vector<GraphNode> arranged;
  for (const int position : order) {
    GraphNode& node = arranged.emplace_back(std::move(nodes[position]));
    for (int& before : node.after) before = moved_to[before];
    std::erase(node.after, -1);
  }
  nodes = std::move(arranged);
}

// Whether each node is `root` or depends on it, by any path.
std::vector<bool> descendants_of(const std::vector<GraphNode>& nodes, int root) {
  std::vector<bool> descends(nodes.size());
  for (int i = root; i < std::ssize(nodes); ++i) {
    descends[i] =
        i == root || std::ranges::any_of(nodes[i].after, [&](int j) { return descends[j]; });
  }
  return descends;
}

}  // namespace

std::vector<Access> accesses_if_valid(const Workspace& workspace, const Action& action) {
  try {
    return accesses_of(workspace, action);
  } catch (const Error&) {
    return {};
  }
}

const GraphNode* Graph::find(std::string_view node) const {
  const auto found = std::ranges::find(nodes, node, &GraphNode::name);
  return found == nodes.end() ? nullptr : &*found;
}

int Graph::position_of(std::string_view node) const {
  if (const GraphNode* found = find(node)) return static_cast<int>(found - nodes.data());
  std::vector<std::string> names(nodes.size());
  std::ranges::transform(nodes, names.begin(), &GraphNode::name);
  refuse("graph '{}' has no node named '{}'{}", name, node, suggest(node, names));
}

void Graph::put(const std::string& node, Action action) {
  drop_instance();
  if (find(node) != nullptr) {
    nodes[position_of(node)].action = std::move(action);
    return;
  }
  if (nodes.size() == most_nodes) {
    refuse("graph '{}' has {} nodes, which is the limit; start another graph", name, most_nodes);
  }
  nodes.push_back({node, std::move(action)});
}

void Graph::remove(std::string_view node) {
  const int gone = position_of(node);
  std::vector<int> order;
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (i != gone) order.push_back(i);
  }
  rearrange(nodes, order);
  drop_instance();
}

void Graph::connect(std::string_view from, std::string_view to) {
  const int source = position_of(from);
  const int target = position_of(to);
  const std::vector<bool> follows = descendants_of(nodes, target);
  if (follows[source]) {
    refuse(
        "an edge from '{}' to '{}' would close a cycle, so that neither could start; remove an "
        "edge first",
        from, to);
  }
  std::vector<int>& after = nodes[target].after;
  if (std::ranges::find(after, source) == after.end()) after.push_back(source);
  drop_instance();
  if (source < target) return;
  // The target and what follows it move behind the source; all else keeps its order.
  std::vector<int> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.begin() + source + 1,
                        [&](int i) { return !follows[i]; });
  rearrange(nodes, order);
}

void Graph::disconnect(std::string_view from, std::string_view to) {
  if (std::erase(nodes[position_of(to)].after, position_of(from)) == 0) {
    refuse("graph '{}' has no edge from '{}' to '{}'", name, from, to);
  }
  drop_instance();
}

void Graph::drop_instance() {
  instantiated = false;
  next_step = 0;
  for (GraphNode& node : nodes) {
    node.update.reset();
    node.enabled = true;
    node.last_event = 0;
  }
}

std::vector<GraphRace> races_of(const Workspace& workspace, const Graph& graph) {
  // Each node is an event on a stream of its own, so only edges order them.
  std::vector<Event> events(graph.nodes.size());
  RaceFinder finder;
  std::vector<GraphRace> races;
  for (int i = 0; i < std::ssize(events) && races.size() < most_graph_races; ++i) {
    const GraphNode& node = graph.nodes[i];
    events[i] = {.id = i + 1, .stream = i + 1};
    for (const int before : node.after) events[i].dependencies.push_back(before + 1);
    if (node.enabled) events[i].accesses = accesses_if_valid(workspace, node.current());
    std::set<int> reported;
    for (const Race& race : finder.add(events[i])) {
      const auto earlier = static_cast<int>(race.earlier - 1);
      if (!reported.insert(earlier).second) continue;
      const GraphNode& other = graph.nodes[earlier];
      const std::string& array = written_array((race.later->writes() ? node : other).current());
      const std::string message = fmt::format(
          "In graph {}, {}, and no path of edges orders them. Add one: graph edge {} {} {}",
          graph.name, race.describe("node " + other.name, "node " + node.name, array), graph.name,
          other.name, node.name);
      races.push_back(
          {earlier, i, {"race", Severity::error, message, array, race.shared.first_byte}});
    }
  }
  return races;
}

}  // namespace gridscope
