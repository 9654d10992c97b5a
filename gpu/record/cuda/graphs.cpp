#include "gpu/record/cuda/graphs.hpp"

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

std::vector<std::string> arguments_of(const auto& kernel) {
  CUfunction function = kernel.func;
  if (function == nullptr && cuKernelGetFunction(&function, kernel.kern) != CUDA_SUCCESS) return {};
  return read_arguments(function, kernel.kernelParams, kernel.extra);
}

}  // namespace

CUgraphNodeType Graphs::read_parameters(CUgraphNode handle, Node& node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  check(cuGraphNodeGetType(handle, &type));
  CUDA_KERNEL_NODE_PARAMS kernel{};
  CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_HOST};
  if (type == CU_GRAPH_NODE_TYPE_KERNEL &&
      cuGraphKernelNodeGetParams(handle, &kernel) == CUDA_SUCCESS) {
    node.arguments = arguments_of(kernel);
  }
  if (type == CU_GRAPH_NODE_TYPE_MEMCPY &&
      cuGraphMemcpyNodeGetParams(handle, &copy) == CUDA_SUCCESS) {
    node.copy = copy;
  }
  return type;
}

void Graphs::read_children(CUgraphNode handle, Instance& instance) {
  CUgraph child = nullptr;
  check(cuGraphChildGraphNodeGetGraph(handle, &child));
  for (CUgraphNode inner : nodes_of(child)) {
    if (read_parameters(inner, instance.inner[inner]) == CU_GRAPH_NODE_TYPE_GRAPH)
      read_children(inner, instance);
  }
}

void Graphs::instantiate(CUgraphExec handle, CUgraph graph) {
  Instance& instance = instances_[handle] = {{.graph = ++made_}, nodes_of(graph)};
  std::map<CUgraphNode, std::vector<std::size_t>> followers;
  std::vector<std::size_t> unmet;
  std::set<std::size_t> ready;  // the earliest made goes first
  for (CUgraphNode listed : instance.listed) {
    Node& node = instance.nodes[listed] = {.after = dependencies_of(listed)};
    constexpr std::array plain{CU_GRAPH_NODE_TYPE_KERNEL,    CU_GRAPH_NODE_TYPE_MEMCPY,
                               CU_GRAPH_NODE_TYPE_MEMSET,    CU_GRAPH_NODE_TYPE_EMPTY,
                               CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE};
    const CUgraphNodeType type = read_parameters(listed, node);
    if (std::ranges::count(plain, type) == 0) instance.meets_other_streams = true;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) read_children(listed, instance);
    for (CUgraphNode before : node.after) followers[before].push_back(unmet.size());
    if (node.after.empty()) ready.insert(unmet.size());
    unmet.push_back(node.after.size());
  }
  for (std::size_t rank = 0; !ready.empty(); ++rank) {
    CUgraphNode next = instance.listed[ready.extract(ready.begin()).value()];
    instance.nodes[next].rank = rank;
    for (const std::size_t follower : followers[next]) {
      if (--unmet[follower] == 0) ready.insert(follower);
    }
  }
}

void Graphs::follow(const ApiCall& call) {
  if (call.starts("cuGraphInstantiate")) {
    const auto& p = call.as<cuGraphInstantiateWithFlags_params>();
    return instantiate(*p.phGraphExec, p.hGraph);
  }
  const bool sets = call.starts("cuGraphExec") && call.name().ends_with("SetParams");
  if (!sets && !call.is_any({"cuGraphExecDestroy", "cuGraphExecUpdate", "cuGraphNodeSetEnabled"})) {
    return;
  }
  const auto found = instances_.find(call.as<cuGraphExecDestroy_params>().hGraphExec);
  if (found == instances_.end()) return;
  if (call.is("cuGraphExecDestroy")) return static_cast<void>(instances_.erase(found));
  Instance& instance = found->second;
  ++instance.place.updates;
  // Rather no arguments than old ones.
  if (call.is_any({"cuGraphExecUpdate", "cuGraphExecChildGraphNodeSetParams"}))
    instance.inner.clear();
  if (call.is("cuGraphExecUpdate")) {
    // CUDA takes only a graph whose nodes were made in the same order.
    const auto nodes = nodes_of(call.as<cuGraphExecUpdate_v2_params>().hGraph);
    for (std::size_t i = 0; i < std::min(nodes.size(), instance.listed.size()); ++i) {
      read_parameters(nodes[i], instance.nodes[instance.listed[i]]);
    }
    return;
  }
  const auto entry = instance.nodes.find(call.as<cuGraphNodeSetEnabled_params>().hNode);
  if (entry == instance.nodes.end()) return;
  Node& node = entry->second;
  if (call.is("cuGraphNodeSetEnabled")) {
    node.enabled = call.as<cuGraphNodeSetEnabled_params>().isEnabled != 0;
  } else if (call.is("cuGraphExecKernelNodeSetParams")) {
    node.arguments = arguments_of(*call.as<cuGraphExecKernelNodeSetParams_v2_params>().nodeParams);
  } else if (call.is("cuGraphExecMemcpyNodeSetParams")) {
    node.copy = *call.as<cuGraphExecMemcpyNodeSetParams_params>().copyParams;
  } else if (call.is("cuGraphExecNodeSetParams")) {
    const CUgraphNodeParams& given = *call.as<cuGraphExecNodeSetParams_params>().nodeParams;
    if (given.type == CU_GRAPH_NODE_TYPE_KERNEL) node.arguments = arguments_of(given.kernel);
    if (given.type == CU_GRAPH_NODE_TYPE_MEMCPY) node.copy = given.memcpy.copyParams;
  }
}

void Graphs::complete(CUgraphExec handle, std::vector<Note>& notes) {
  Instance& instance = instances_[handle];
  if (instance.place.graph == 0) instance.place.graph = ++made_;
  ++instance.place.replay;
  std::map<CUgraphNode, Node>& nodes = instance.nodes;
  std::erase_if(notes, [&](const Note& note) {
    return nodes.contains(note.node) && !nodes[note.node].enabled;
  });
  // The edges of child graphs are not known here. Such a launch counts as a plain sequence.
  const bool has_edges = std::ranges::all_of(
      notes, [&](const Note& note) { return note.node == nullptr || nodes.contains(note.node); });
  if (has_edges) {
    std::ranges::stable_sort(notes, {}, [&](const Note& note) {
      return note.node == nullptr ? 0 : nodes[note.node].rank;
    });
  }
  std::map<CUgraphNode, std::set<uint32_t>> last_work;  // at or before each node
  const std::function<std::set<uint32_t>(const Node&)> work_before = [&](const Node& node) {
    std::set<uint32_t> all;
    for (CUgraphNode before : node.after) {
      if (!last_work.contains(before)) last_work[before] = work_before(nodes[before]);
      all.insert(last_work[before].begin(), last_work[before].end());
    }
    return all;
  };
  GraphPlace place = instance.place;
  for (Note& note : notes) {
    if (note.kind != Note::Kind::work) continue;
    const auto& home = nodes.contains(note.node) ? nodes : instance.inner;
    const auto known = home.find(note.node);
    if (known != home.end() && known->second.copy) note.work = work_of(*known->second.copy);
    Operation& operation = note.work.operation;
    if (known != home.end()) operation.arguments = known->second.arguments;
    if (operation.kind != Operation::Kind::kernel)
      operation.name = "node " + std::to_string(place.node);
    if (has_edges && known != home.end()) {
      std::ranges::copy(work_before(known->second), std::back_inserter(operation.after));
    } else if (place.node > 0) {
      operation.after = {place.node - 1};
    }
    operation.place = place;
    last_work[note.node] = {place.node++};
  }
}

}  // namespace gridscope::record
