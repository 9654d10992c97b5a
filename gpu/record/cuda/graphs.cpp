#include "gpu/record/cuda/graphs.hpp"

#include <algorithm>
#include <bit>

namespace gridscope::record {
namespace {

// The last work at or before a node, and the events that were waited for since.
struct Frontier {
  std::set<uint32_t> work;
  std::set<uint64_t> waits;
};

// Sorts the notes by their nodes, which it returns. Those of unknown nodes stay behind the last
// known one, and are conditional at best.
std::vector<std::size_t> sort_by_node(const GraphPlan& plan, std::vector<Note>& notes,
                                      bool& has_lost_edges) {
  std::vector<std::pair<std::size_t, Note>> placed;
  std::size_t position = 0;
  for (Note& note : notes) {
    if (const auto found = plan.positions.find(note.node); found != plan.positions.end()) {
      position = found->second;
      if (!plan.nodes[position].enabled) continue;
    } else if (note.node != nullptr && note.kind == Note::Kind::work) {
      has_lost_edges = true;
    }
    placed.emplace_back(position, std::move(note));
  }
  if (!has_lost_edges)
    std::ranges::stable_sort(placed, {}, [](const auto& one) { return one.first; });
  notes.clear();
  std::vector<std::size_t> positions;
  for (auto& [at, note] : placed) {
    positions.push_back(at);
    notes.push_back(std::move(note));
  }
  return positions;
}

void place_work(Note& note, const GraphPlan::Node* node, GraphPlace& place, Frontier& frontier) {
  if (node != nullptr && node->parameters.copy) note.work = work_of(*node->parameters.copy);
  Operation& operation = note.work.operation;
  if (node != nullptr) operation.arguments = node->parameters.arguments;
  if (operation.kind != Operation::Kind::kernel)
    operation.name = "node " + std::to_string(place.node);
  using enum GraphPlan::Runs;
  const auto runs = node != nullptr ? node->runs : note.node != nullptr ? any_times : once;
  operation.is_conditional = runs != once ? 1 : 0;
  operation.may_repeat = runs == any_times ? 1 : 0;
  operation.after.assign(frontier.work.begin(), frontier.work.end());
  operation.waits.assign(frontier.waits.begin(), frontier.waits.end());
  operation.place = place;
  frontier = {{place.node++}};
}

}  // namespace

uint32_t Graphs::capture_of_this_thread() const {
  const auto found = std::ranges::find(captures_, std::this_thread::get_id(), &Capture::thread);
  return found != captures_.end() ? found->number : 0;
}

void Graphs::note_captured(CUstream stream, uint32_t stack) {
  ++nodes_captured_;
  CUstreamCaptureStatus status{};
  const CUgraphNode* last = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  if (cuStreamGetCaptureInfo_v3(stream, &status, nullptr, nullptr, &last, &edges, &count) ==
          CUDA_SUCCESS &&
      count == 1)
    origins_[*last] = {stack, nodes_captured_};
}

void Graphs::enter(const ApiCall& call) {
  if (!call.is("cuGraphDestroy")) return;
  CUgraph& graph = call.edit<cuGraphDestroy_params>().hGraph;
  captured_.erase(graph);
  CUgraph empty = nullptr;
  if (!sources_.contains(graph) || cuGraphCreate(&empty, 0) != CUDA_SUCCESS) return;
  kept_back_.insert(graph);
  graph = empty;
}

void Graphs::drop(CUgraphExec handle) {
  const auto instance = instances_.extract(handle);
  if (!instance || instance.mapped().source == nullptr) return;
  CUgraph source = instance.mapped().source;
  sources_.erase(sources_.find(source));
  if (!sources_.contains(source) && kept_back_.erase(source) != 0) cuGraphDestroy(source);
}

void Graphs::end_capture(const ApiCall& call, bool succeeded) {
  const auto& p = call.as<cuStreamEndCapture_params>();
  const auto found = std::ranges::find(captures_, call.resolved(p.hStream), &Capture::stream);
  if (found == captures_.end() || is_capturing(found->stream)) return;
  if (succeeded && p.phGraph != nullptr) captured_[*p.phGraph] = found->number;
  captures_.erase(found);
}

void Graphs::follow_graph(const ApiCall& call) {
  const auto inherit = [&](CUgraph graph, CUgraph from) {
    if (captured_.contains(from)) captured_.try_emplace(graph, captured_.at(from));
  };
  if (call.is("cuGraphClone")) {
    inherit(*call.as<cuGraphClone_params>().phGraphClone,
            call.as<cuGraphClone_params>().originalGraph);
  } else if (call.is("cuGraphAddChildGraphNode")) {
    const auto& p = call.as<cuGraphAddChildGraphNode_params>();
    inherit(p.hGraph, p.childGraph);
  } else if (call.is("cuGraphAddNode") && call.has_parameters()) {
    const CUgraphNodeParams& node = call.is_first_version()
                                        ? *call.as<cuGraphAddNode_params>().nodeParams
                                        : *call.as<cuGraphAddNode_v2_params>().nodeParams;
    if (node.type != CU_GRAPH_NODE_TYPE_CONDITIONAL) return;
    const std::span bodies(node.conditional.phGraph_out, node.conditional.size);
    bodies_[*call.as<cuGraphAddNode_params>().phGraphNode] = {
        {bodies.begin(), bodies.end()}, node.conditional.type == CU_GRAPH_COND_TYPE_WHILE};
  }
}

void Graphs::follow_update(const ApiCall& call, Instance& instance) {
  GraphPlan& plan = instance.plan;
  ++instance.place.updates;
  if (call.is("cuGraphExecUpdate")) {
    // CUDA takes only a graph whose nodes were made in the same order.
    CUgraph newer = call.as<cuGraphExecUpdate_v2_params>().hGraph;
    if (captured_.contains(newer)) instance.place.capture = captured_.at(newer);
    return plan.update({newer, bodies_}, plan.nodes.size());
  }
  const auto found = plan.positions.find(call.as<cuGraphNodeSetEnabled_params>().hNode);
  if (found == plan.positions.end()) return;
  GraphPlan::Node& node = plan.nodes[found->second];
  GraphPlan::Parameters& parameters = node.parameters;
  if (call.is("cuGraphNodeSetEnabled")) {
    node.enabled = call.as<cuGraphNodeSetEnabled_params>().isEnabled != 0;
  } else if (call.is("cuGraphExecKernelNodeSetParams")) {
    parameters.arguments =
        arguments_of(*call.as<cuGraphExecKernelNodeSetParams_v2_params>().nodeParams);
  } else if (call.is("cuGraphExecMemcpyNodeSetParams")) {
    parameters.copy = *call.as<cuGraphExecMemcpyNodeSetParams_params>().copyParams;
  } else if (call.name().ends_with("SetEvent")) {
    parameters.event = call.as<cuGraphExecEventWaitNodeSetEvent_params>().event;
  } else if (call.is("cuGraphExecChildGraphNodeSetParams")) {
    plan.update({call.as<cuGraphExecChildGraphNodeSetParams_params>().childGraph, bodies_},
                found->second);
  } else if (call.is("cuGraphExecNodeSetParams")) {
    const CUgraphNodeParams& given = *call.as<cuGraphExecNodeSetParams_params>().nodeParams;
    if (given.type == CU_GRAPH_NODE_TYPE_KERNEL) parameters.arguments = arguments_of(given.kernel);
    if (given.type == CU_GRAPH_NODE_TYPE_MEMCPY) parameters.copy = given.memcpy.copyParams;
    if (given.type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) parameters.event = given.eventWait.event;
    if (given.type == CU_GRAPH_NODE_TYPE_EVENT_RECORD) parameters.event = given.eventRecord.event;
    if (given.type == CU_GRAPH_NODE_TYPE_GRAPH)
      plan.update({given.graph.graph, bodies_}, found->second);
  }
}

void Graphs::follow(const ApiCall& call, bool succeeded) {
  if (call.is("cuStreamEndCapture")) return end_capture(call, succeeded);
  if (!succeeded) return;
  if (call.starts("cuStreamBegin")) {
    captures_.push_back(
        {std::this_thread::get_id(), call.resolved(call.as<CUstream>()), ++captures_made_});
  } else if (call.starts("cuGraphInstantiate")) {
    const auto& p = call.as<cuGraphInstantiateWithFlags_params>();
    drop(*p.phGraphExec);
    const uint32_t capture = captured_.contains(p.hGraph) ? captured_.at(p.hGraph) : 0;
    instances_[*p.phGraphExec] = {
        {.graph = ++made_, .capture = capture}, {p.hGraph, bodies_}, p.hGraph};
    sources_.insert(p.hGraph);
  } else if (call.is("cuGraphExecDestroy")) {
    drop(call.as<CUgraphExec>());
  } else if (!call.starts("cuGraphExec") && !call.is("cuGraphNodeSetEnabled")) {
    follow_graph(call);
  } else if (const auto found = instances_.find(call.as<CUgraphExec>());
             found != instances_.end()) {
    follow_update(call, found->second);
  }
}

Graphs::Meetings Graphs::complete(CUgraphExec handle, std::vector<Note>& notes) {
  Instance& instance = instances_[handle];
  const GraphPlan& plan = instance.plan;
  if (instance.place.graph == 0) instance.place.graph = ++made_;
  ++instance.place.replay;
  GraphPlace place = instance.place;
  Meetings meetings{.graph = place.graph};
  const std::vector<std::size_t> positions = sort_by_node(plan, notes, meetings.has_lost_edges);
  Frontier sequence;
  for (Note& note : notes) {
    if (!meetings.has_lost_edges || note.kind != Note::Kind::work) continue;
    const auto found = plan.positions.find(note.node);
    place_work(note, found != plan.positions.end() ? &plan.nodes[found->second] : nullptr, place,
               sequence);
  }
  std::vector<Frontier> frontiers;
  std::size_t next = meetings.has_lost_edges ? notes.size() : 0;
  for (const GraphPlan::Node& node : plan.nodes) {
    Frontier frontier = sequence;
    for (const std::size_t before : node.after) {
      frontier.work.insert(frontiers[before].work.begin(), frontiers[before].work.end());
      frontier.waits.insert(frontiers[before].waits.begin(), frontiers[before].waits.end());
    }
    for (; next < notes.size() && positions[next] == frontiers.size(); ++next) {
      if (notes[next].kind == Note::Kind::work) place_work(notes[next], &node, place, frontier);
    }
    const auto event = std::bit_cast<uint64_t>(node.parameters.event);
    if (node.type == CU_GRAPH_NODE_TYPE_WAIT_EVENT)
      frontier.waits.insert(meetings.waits.emplace_back(event));
    if (node.type == CU_GRAPH_NODE_TYPE_EVENT_RECORD || node.type == CU_GRAPH_NODE_TYPE_HOST) {
      (node.type == CU_GRAPH_NODE_TYPE_HOST ? meetings.host_functions : meetings.records)
          .push_back({.event = event,
                      .after = {frontier.work.begin(), frontier.work.end()},
                      .waits = {frontier.waits.begin(), frontier.waits.end()}});
    }
    frontiers.push_back(std::move(frontier));
  }
  for (Note& note : notes) {
    const auto origin = origins_.find(note.node);
    if (origin == origins_.end() || place.capture == 0) continue;
    note.work.operation.stack = origin->second.stack;
    if (place.updates == 0) note.work.operation.captured = origin->second.captured;
  }
  for (auto* records : {&meetings.records, &meetings.host_functions}) {
    for (NodeRecord& record : *records) record.operations = place.node;
  }
  return meetings;
}

}  // namespace gridscope::record
