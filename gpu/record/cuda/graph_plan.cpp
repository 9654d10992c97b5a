#include "gpu/record/cuda/graph_plan.hpp"

#include <algorithm>
#include <set>

#include "gpu/record/cuda/collector.hpp"

namespace gridscope::record {
namespace {

std::vector<CUgraphNode> nodes_of(CUgraph graph) {
  std::size_t count = 0;
  check(cuGraphGetNodes(graph, nullptr, &count));
  std::vector<CUgraphNode> nodes(count);
  if (count != 0) check(cuGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

std::vector<CUgraphNode> dependencies_of(CUgraphNode node) {
  std::size_t count = 0;
  check(cuGraphNodeGetDependencies_v2(node, nullptr, nullptr, &count));
  std::vector<CUgraphNode> nodes(count);
  std::vector<CUgraphEdgeData> edges(count);
  if (count != 0) check(cuGraphNodeGetDependencies_v2(node, nodes.data(), edges.data(), &count));
  return nodes;
}

// Each comes after those that it depends on, and otherwise the earliest made goes first.
std::vector<CUgraphNode> sorted_nodes_of(CUgraph graph) {
  const std::vector<CUgraphNode> listed = nodes_of(graph);
  std::map<CUgraphNode, std::vector<std::size_t>> followers;
  std::vector<std::size_t> unmet;
  std::set<std::size_t> ready;
  for (CUgraphNode node : listed) {
    const std::vector<CUgraphNode> after = dependencies_of(node);
    for (CUgraphNode before : after) followers[before].push_back(unmet.size());
    if (after.empty()) ready.insert(unmet.size());
    unmet.push_back(after.size());
  }
  std::vector<CUgraphNode> sorted;
  while (!ready.empty()) {
    sorted.push_back(listed[ready.extract(ready.begin()).value()]);
    for (const std::size_t follower : followers[sorted.back()]) {
      if (--unmet[follower] == 0) ready.insert(follower);
    }
  }
  return sorted;
}

GraphPlan::Parameters parameters_of(CUgraphNode node, CUgraphNodeType type) {
  GraphPlan::Parameters parameters;
  CUDA_KERNEL_NODE_PARAMS kernel{};
  CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_HOST};
  if (type == CU_GRAPH_NODE_TYPE_KERNEL &&
      cuGraphKernelNodeGetParams(node, &kernel) == CUDA_SUCCESS)
    parameters.arguments = arguments_of(kernel);
  if (type == CU_GRAPH_NODE_TYPE_MEMCPY && cuGraphMemcpyNodeGetParams(node, &copy) == CUDA_SUCCESS)
    parameters.copy = copy;
  if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) cuGraphEventWaitNodeGetEvent(node, &parameters.event);
  if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
    cuGraphEventRecordNodeGetEvent(node, &parameters.event);
  return parameters;
}

}  // namespace

GraphPlan::GraphPlan(CUgraph graph, const ConditionalBodies& bodies) {
  add(graph, {}, Runs::once, bodies);
}

std::vector<std::size_t> GraphPlan::add(CUgraph graph, const std::vector<std::size_t>& entry,
                                        Runs runs, const ConditionalBodies& bodies) {
  std::set<std::size_t> last(entry.begin(), entry.end());
  for (CUgraphNode handle : sorted_nodes_of(graph)) {
    Node node{.handle = handle, .runs = runs};
    // A driver may refuse to name a conditional node's type.
    if (cuGraphNodeGetType(handle, &node.type) != CUDA_SUCCESS)
      node.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    node.parameters = parameters_of(handle, node.type);
    for (CUgraphNode before : dependencies_of(handle)) node.after.push_back(positions.at(before));
    if (node.after.empty()) node.after = entry;
    for (const std::size_t before : node.after) last.erase(before);
    if (node.type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      check(cuGraphChildGraphNodeGetGraph(handle, &child));
      node.after = add(child, node.after, runs, bodies);
    } else if (node.type == CU_GRAPH_NODE_TYPE_CONDITIONAL && bodies.contains(handle)) {
      // At most one of them runs, so they cannot race.
      const auto& [graphs, is_loop] = bodies.at(handle);
      const Runs inside = is_loop ? Runs::any_times : std::max(runs, Runs::perhaps);
      for (CUgraph body : graphs) node.after = add(body, node.after, inside, bodies);
    }
    last.insert(positions[handle] = nodes.size());
    nodes.push_back(std::move(node));
  }
  return {last.begin(), last.end()};
}

void GraphPlan::update(const GraphPlan& newer, std::size_t end) {
  if (newer.nodes.size() > end) return;
  const std::size_t first = end - newer.nodes.size();
  for (std::size_t i = 0; i < newer.nodes.size(); ++i)
    nodes[first + i].parameters = newer.nodes[i].parameters;
}

bool GraphPlan::has(CUgraphNodeType type) const {
  return std::ranges::count(nodes, type, &Node::type) != 0;
}

}  // namespace gridscope::record
